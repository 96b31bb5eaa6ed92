// What a fork takes from the session that it comes from, as that stood at one event.

import { openConflicts } from '../../core/rules/conflicts.ts';
import type { Call } from '../../core/session/call.ts';
import { withoutThinking } from '../../core/session/masks.ts';
import type { Session } from '../../core/session/state.ts';
import { callOf, unboundArgs } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import { textsOf } from '../../core/types/transcript.ts';
import { withoutCitations } from '../../grounding/citations.ts';
import { privateValuesIn } from '../../privacy/marks.ts';
import { isDistinctive, keyOf } from '../../privacy/matcher.ts';
import type { JsonObject } from '../../values/json.ts';
import { toJson } from '../../values/json.ts';
import type { EffectElsewhere, Inheritance } from './events.ts';
import { forkOf } from './fold.ts';
import { say } from './wording.ts';

/** Names a call across sessions. */
export const originOf = (session: Session, { id }: Call): string =>
  forkOf(session).inherited.get(id)?.origin ?? `${session.ref.id}/${id}`;

/** A call's arguments for a note. A short private value would not be recognised there, so it is left out. */
export function argumentsShown({ masks }: Session, call: Call): string {
  const isShortAndPrivate = (text: string) =>
    !isDistinctive(keyOf(text)) && [...masks.dictionary.entries.values()].some(({ value }) => value === text);
  return JSON.stringify(unboundArgs(call), (_, each) =>
    typeof each !== 'object' && isShortAndPrivate(String(each)) ? '(private)' : each,
  );
}

/** The turn that is under way, if the model has been given its message and has yet to reply. */
const unfinishedTurn = ({ turn }: Session): Turn | undefined => (turn?.message && !turn.reply ? turn : undefined);

function conversationOf({ conversation }: Session, goingOn: Turn | undefined): Inheritance['conversation'] {
  return conversation.flatMap((line) => {
    if (line.role === 'earlier') return { from: line.from, text: line.text, turnId: line.turnId, at: line.at };
    if (!('turn' in line)) return line.role === 'person' ? { from: 'assistant', text: line.text, at: line.at } : [];
    const { id: turnId, message, input, receivedAt, reply } = line.turn;
    if (!message || line.turn === goingOn) return [];
    if (line.role === 'user') return { from: 'user', text: input, turnId, at: receivedAt };
    return reply?.verified ? { from: 'assistant', text: withoutCitations(reply.text), turnId, at: reply.at } : [];
  });
}

/** The calls in the background whose outcome the model has yet to be given. */
function unreported(session: Session): Call[] {
  const ended = [session.turn, ...session.queue].flatMap((turn) =>
    turn?.outcomeOf && !turn.message ? callOf(session, turn.outcomeOf) : [],
  );
  return [...session.background, ...ended];
}

/** What the model had yet to be told, and that the proposals which it waits for will come to nothing here. */
function notesOf(session: Session, effects: EffectElsewhere[]): string[] {
  // The notes of a round that is left out go with it, and a fork writes its own on effects.
  const due = session.turn?.phase === 'tools' ? [] : session.notes.filter((note) => note !== forkOf(session).note);
  const dropped = unreported(session).filter(
    (call) => !effects.some(({ origin }) => origin === originOf(session, call)),
  );
  return [
    ...due.map((note) => (typeof note === 'string' ? note : note(session))),
    ...dropped.map((call) => say(session, 'fork.dropped', { tool: call.tool, args: argumentsShown(session, call) })),
  ];
}

type FromOneSession = Omit<Inheritance, 'actor' | 'family' | 'elsewhere' | 'directors' | 'spentByTool' | 'budget'>;

/**
 * A round of calls that is under way is left out, and so is a reply that has yet to pass its checks. With `resumes`,
 * the fork's first turn goes on with the unfinished one. `effects` are those of the whole family.
 */
export function inheritanceOf(session: Session, resumes: boolean, effects: EffectElsewhere[]): FromOneSession {
  const { masks } = session;
  const turn = unfinishedTurn(session);
  const isMidStep = turn !== undefined && session.messages.at(-1)?.role === 'assistant';
  const messages = isMidStep ? session.messages.slice(0, -1) : session.messages;
  const inherited = forkOf(session).inherited;
  const untold = new Set([
    ...(turn?.phase === 'tools' ? turn.round.flatMap((call) => [call, ...(call.program?.answered ?? [])]) : []),
    ...unreported(session),
    ...[...inherited.values()].flatMap(({ call, isElsewhere }) => (isElsewhere ? call : [])),
  ]);
  const untoldLabels = new Set([...untold].map(({ label }) => label));
  const isProposal = (label: string) => session.evidence.get(label)?.kind === 'proposal';

  const evidence = [...session.evidence.values()]
    .filter(({ label }) => !untoldLabels.has(label) || isProposal(label))
    .map(({ shown, excerpt: _, seq: __, ...item }) => ({
      ...item,
      shown: shown.size === 1 && shown.has(item.text) ? undefined : [...shown],
      marked: masks.marked.get(item.label)?.map(({ kind, start, end }) => ({ kind, start, end })),
    }));
  const hasResult = (call: Call) => call.spec && call.result?.isError === false && session.evidence.has(call.label);
  // A call that was answered from the record is the inherited one over again.
  const isOwnOrInherited = (call: Call) => call.manifestId !== undefined || inherited.has(call.id);
  const calls = [...session.calls.values()]
    .filter((call) => hasResult(call) && isOwnOrInherited(call) && !untold.has(call))
    .sort((one, other) => (one.actedAt ?? one.cause) - (other.actedAt ?? other.cause));

  const notes = notesOf(session, effects);
  const texts = [...messages.flatMap(textsOf), ...notes, ...evidence.map(({ text }) => text)];
  return {
    messages: messages.map((message) => {
      const written = masks.written.get(message);
      return {
        message: withoutThinking(message),
        written: written && withoutThinking(written),
        page: masks.pages.get(message),
        quotes: masks.quoting.has(message) || undefined,
      };
    }),
    notes,
    resumes: resumes && turn?.message ? messages.indexOf(turn.message) : undefined,
    conversation: conversationOf(session, resumes ? turn : undefined),
    imported: session.imported.map(({ seq: _, ...each }) => each),
    evidence,
    labelsUsed: session.labelsUsed,
    calls: calls.map((call) => ({
      ...{ origin: originOf(session, call), tool: call.tool, args: call.args, raw: call.raw, label: call.label },
      inTurn: resumes && turn?.calls.includes(call) === true,
    })),
    tools: [...new Map(calls.map((call) => [call.tool, toJson(call.spec) as JsonObject])).values()],
    stages: [...session.stagesPassed],
    statements: [...session.statements.values()]
      .flat()
      .filter(({ label }) => !untoldLabels.has(label))
      .map(({ current, start, end: _, ...fact }) => ({ ...fact, statedAt: current ? start : undefined })),
    conflicts: openConflicts(session)
      .filter(({ readings }) => readings.every(({ label }) => !untoldLabels.has(label)))
      .map(({ open: _, ...conflict }) => conflict),
    masking: {
      entries: [...masks.dictionary.entries.values()],
      literals: [...masks.dictionary.literals],
      watched: privateValuesIn(masks.dictionary, texts.join('\n')),
    },
    primed: Object.fromEntries(session.primed),
    forActor: session.forActor,
    files: session.files,
  };
}
