// What a turn teaches. Only what is new in the turn is read, so nothing that was recalled is learned again.
import { SUBJECT_ACTOR } from '../core/events/index.ts';
import type { Call } from '../core/session/call.ts';
import type { Session } from '../core/session/state.ts';
import type { Turn } from '../core/session/turn.ts';
import type { MemoryItem } from './engine.ts';
import { clipIn, withPrivateValues } from './private-values.ts';
import { proceduresOf } from './procedures/lessons.ts';
import { privateScope } from './scopes.ts';
import { fromTool, learnerOf, ownCallsOf, previousTurn, privateMemory, taskOf, tasksOf } from './turn-items.ts';

export interface Lessons {
  items: MemoryItem[];
  /** Schemas of things that no longer exist. */
  gone: MemoryItem[];
  /** The turn that this turn's message corrects. */
  corrects: Turn | undefined;
}

/**
 * Schemas are learned from any turn, as they come from a tool and not the model. The rest needs a verified reply,
 * and a procedure also a turn that was not cut short.
 */
export function lessonsOf(session: Session, turn: Turn): Lessons {
  const schemas = new Map<string, { item: MemoryItem; gone: boolean }>();
  for (const call of turn.calls) {
    for (const lesson of call.lessons ?? []) {
      if (lesson.kind === 'schema')
        schemas.set(lesson.key, { item: fromTool(session, turn, call, lesson), gone: lesson.text === null });
    }
  }
  const latest = [...schemas.values()];
  // What staff say in a customer's session must not come back in that customer's later ones.
  const isStaffAside = session.identity.audience === 'customer' && !isSubjects(session, turn);
  const verified = turn.reply?.verified === true && !isStaffAside;
  const corrects = verified ? correctedBy(session, turn) : undefined;
  return {
    items: [
      ...latest.filter(({ gone }) => !gone).map(({ item }) => item),
      ...(verified
        ? [
            ...(turn.cutShort || ownsUpToGap(turn) ? [] : proceduresOf(session, turn)),
            ...setbacks(session, turn),
            ...instructions(session, turn, corrects),
          ]
        : []),
    ].map((item) => withPrivateValues(session, item)),
    gone: latest.filter(({ gone }) => gone).map(({ item }) => item),
    corrects,
  };
}

const GAP =
  /\b(?:could ?not|couldn['’]t|cannot|can['’]t|unable to|did ?not|didn['’]t) (?:find|determine|locate|answer)\b|\bI (?:do not|don['’]t) know\b/i;

function ownsUpToGap({ reply }: Turn): boolean {
  return reply !== undefined && GAP.test(reply.text);
}

const CODE = /^[\w.,:@/+-]{0,40}$/;

/** Arguments without their prose, which a model may have copied from an error or a result. */
function codesIn({ args }: Call): string {
  return JSON.stringify(args, (key, value) => {
    if (!CODE.test(key)) return undefined;
    return typeof value === 'string' && !CODE.test(value) ? '…' : value;
  });
}

/**
 * Failures that were got round, gaps, and surprises: conflicts, and what reviewers turned down or changed. Anyone may
 * have written a tool's error or result, so none is quoted, nor is what the model said after reading it.
 */
function* setbacks(session: Session, turn: Turn): Generator<MemoryItem> {
  const harness = { type: 'harness' } as const;
  const lastFailure = new Map<string, Call>();
  for (const call of ownCallsOf(turn)) {
    const { tool, spec, result, lessons = [] } = call;
    for (const lesson of lessons) if (lesson.kind === 'correction') yield fromTool(session, turn, call, lesson);
    // The harness's own look-ups teach nothing, as it would make them again anyway.
    if (!spec || !result || call.proposalId || call.added !== undefined) continue;
    // A tool that draws its own lessons from an error has said all that is safe to keep.
    if (result.isError && lessons.length === 0) lastFailure.set(tool, call);
    const failure = lastFailure.get(tool);
    if (result.isError || !failure) continue;
    lastFailure.delete(tool);
    const [bad, good] = [failure, call].map((each) => clipIn(session, codesIn(each), 250));
    const text = `${spec.alias} failed with ${bad}, and then worked with ${good}.`;
    const { own } = tasksOf(session, turn);
    yield privateMemory(
      session,
      turn,
      { kind: 'friction', text, tasks: own ? [own] : undefined },
      { type: 'tool', name: tool },
    );
  }
  if (ownsUpToGap(turn) && turn.calls.length > 0) {
    const text = `No answer was found to ${taskOf(session, turn)}.`;
    yield privateMemory(session, turn, { kind: 'friction', class: 'ephemeral', text }, harness);
  }
  if (turn.inferenceNotes.length > 0) {
    const text = `Sources disagreed on ${taskOf(session, turn)}.`;
    yield privateMemory(session, turn, { kind: 'friction', text }, harness);
  }
  const outcome = turn.outcomeOf === undefined ? [] : [session.calls.get(turn.outcomeOf)];
  for (const call of [...ownCallsOf(turn), ...outcome]) {
    const { tool, args, decision, revision = 1 } = session.proposals.get(call?.proposalId ?? '') ?? {};
    const verdict = decision?.code === 'reviewer' ? 'rejected' : revision > 1 ? 'corrected the arguments of' : null;
    // A reviewer writes for colleagues, so their words are not kept where a customer's session could recall them.
    if (!decision || !verdict || session.identity.audience === 'customer') continue;
    const text = `A reviewer ${verdict} ${tool} ${clipIn(session, JSON.stringify(args), 300)}${decision.reason ? `: ${decision.reason}` : '.'}`;
    const memory = privateMemory(session, turn, { kind: 'correction', text }, { type: 'actor', name: decision.actor });
    // The memory is recalled for the person who asked, and is erased with the reviewer who wrote it.
    yield { ...memory, scope: { ...privateScope(learnerOf(session, turn.actor)), actorId: decision.actor } };
  }
}

function correctedBy(session: Session, turn: Turn): Turn | undefined {
  return turn.intent === 'correction' ? previousTurn(session, turn) : undefined;
}

/** What a person said to correct or instruct the agent, in their own words. The memory is private to them. */
function instructions(session: Session, turn: Turn, corrects: Turn | undefined): MemoryItem[] {
  if (!corrects && turn.intent !== 'instruction') return [];
  const text =
    corrects?.actor === turn.actor
      ? `After the answer to ${taskOf(session, corrects)}, they said: ${turn.input}`
      : turn.input;
  const by = isSubjects(session, turn)
    ? ({ type: 'subject' } as const)
    : ({ type: 'actor', name: turn.actor } as const);
  return [privateMemory(session, turn, { kind: 'correction', text, saidAt: turn.receivedAt }, by)];
}

/** Whether all of a session's messages are one person's, so that what sums them up can be kept as theirs. */
export function hasOneSpeaker(session: Session): boolean {
  const { identity, directors } = session;
  return identity.audience === 'customer'
    ? [...directors].every((actor) => isSubjects(session, { actor }))
    : directors.size === 1;
}

/**
 * Whether a message is the subject's. In a customer's session, the actor that started it relays the customer's words.
 */
function isSubjects({ identity }: Session, { actor }: Pick<Turn, 'actor'>): boolean {
  return identity.audience === 'customer' && (actor === SUBJECT_ACTOR || actor === identity.actor);
}
