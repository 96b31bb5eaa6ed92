// What a turn teaches. Only what is new in the turn is read, so nothing that was recalled is learned again.
import { SUBJECT_ACTOR } from '../core/events/index.ts';
import type { Call } from '../core/session/call.ts';
import { profileOf, type Session } from '../core/session/state.ts';
import type { Turn } from '../core/session/turn.ts';
import type { Lesson } from '../core/types/lessons.ts';
import type { MemorySource } from '../core/types/memory.ts';
import { stringsIn } from '../values/json.ts';
import type { MemoryItem } from './engine.ts';
import { clipIn, withoutPrivate, withPrivateValues } from './private-values.ts';
import { idOf } from './revisions.ts';
import { type Learner, ownerScope, privateScope, sharedScope } from './scopes.ts';
import { scrubTask, wordsAmong } from './scrub.ts';

const TASK_CHARS = 500;
const TEXT_CHARS = 1000;

export function learnerOf(session: Session, actor = session.identity.actor): Learner {
  const { subject, metadata } = session.identity;
  return { ...profileOf(session), actor, subjectId: subject?.id, sessionId: session.ref.id, metadata };
}

/** The calls that the model or the harness made. A program's may be thousands, and follow from its code. */
const ownCallsOf = ({ calls }: Turn) => calls.filter(({ madeBy }) => !madeBy);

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
            ...(turn.cutShort ? [] : procedures(session, turn)),
            ...setbacks(session, turn),
            ...instructions(session, turn, corrects),
          ]
        : []),
    ].map((item) => withPrivateValues(session, item)),
    gone: latest.filter(({ gone }) => gone).map(({ item }) => item),
    corrects,
  };
}

function fromTool(session: Session, turn: Turn, call: Call, lesson: Lesson): MemoryItem {
  const scope = sharedScope(learnerOf(session));
  // Tags are matched across the tenant, where another scope may hold an older copy of the same schema.
  const own = (tags: string[] | undefined) => tags?.map((tag) => `${scope.key}/${tag}`);
  const common = {
    scope,
    kind: lesson.kind,
    text: lesson.text ?? '',
    planes: session.identity.dataPlanes,
    source: sourceIn(session, turn, 'tool', call.tool),
  };
  return lesson.kind === 'schema'
    ? { ...common, class: 'canonical', ref: lesson.key, outline: lesson.outline, provides: own(lesson.provides) }
    : { ...common, class: 'working', dependsOn: own(lesson.dependsOn) };
}

function sourceIn(session: Session, turn: Turn, type: MemorySource['type'], name?: string): MemorySource {
  return { type, name, sessionId: session.ref.id, turnId: turn.id };
}

/** A memory that may hold private values. It belongs to its speaker, or else to whoever began the turn. */
export function privateMemory(
  session: Session,
  turn: Turn,
  item: Pick<MemoryItem, 'kind' | 'text'> & Partial<MemoryItem>,
  by: Pick<MemorySource, 'type' | 'name'>,
  maxChars = TEXT_CHARS,
): MemoryItem {
  const source = sourceIn(session, turn, by.type, by.name);
  const scope = privateScope(learnerOf(session, by.type === 'actor' ? by.name : turn.actor));
  return withPrivateValues(session, {
    class: 'working',
    ...item,
    text: clipIn(session, item.text, maxChars),
    scope,
    planes: session.identity.dataPlanes,
    source,
  });
}

export const taskOf = (session: Session, turn: Turn): string => JSON.stringify(clipIn(session, turn.input, TASK_CHARS));

/** The queries that the reply rests on or, from tools that name none, the order in which they were called. */
function procedures(session: Session, turn: Turn): MemoryItem[] {
  const worked = ownCallsOf(turn).filter(
    ({ agent, spec, result }) => agent === session.agent && spec && spec.stage !== null && result?.isError === false,
  );
  if (worked.length === 0 || turn.outcomeOf || ownsUpToGap(turn)) return [];
  const teaching = worked.filter(({ lessons }) => lessons?.some(({ kind }) => kind === 'procedure'));
  const cited = teaching.filter(({ label }) => turn.reply?.evidence.includes(label));
  const items = (cited.length > 0 ? cited : teaching.slice(-1)).flatMap((call) =>
    (call.lessons ?? [])
      .filter(({ kind }) => kind === 'procedure')
      .map((lesson) => fromTool(session, turn, call, lesson)),
  );
  const learner = learnerOf(session);
  if (items.length === 0) {
    const text = `A similar request was answered by calling ${[...new Set(worked.map(({ spec }) => spec?.alias))].join(', then ')}.`;
    const source = sourceIn(session, turn, 'harness');
    items.push({
      scope: sharedScope(learner),
      class: 'working',
      kind: 'procedure',
      text,
      planes: session.identity.dataPlanes,
      source,
    });
  }

  const tasks = tasksOf(session, turn);
  const scope = ownerScope(learnerOf(session, turn.actor));
  const own = tasks.own ? items.map((item) => ({ ...item, scope, tasks: [tasks.own], copyOf: idOf(item) })) : [];
  const isShared = tasks.shared && learner.subjectId === undefined;
  return isShared ? [...own, ...items.map((item) => ({ ...item, tasks: [tasks.shared] }))] : own;
}

/** The task texts by which a turn's lessons are found: one for their owner, and one that is safe to share. */
function tasksOf(session: Session, turn: Turn): { own: string; shared: string } {
  const task = clipIn(session, withoutPrivate(session, inContext(session, turn)), TASK_CHARS);
  const values = [...ownCallsOf(turn).flatMap(({ args }) => stringsIn(args)), ...stringsIn(session.identity.metadata)];
  const vocabulary = ownCallsOf(turn).flatMap(({ tool, spec, lessons = [] }) => [
    tool,
    spec?.description ?? '',
    ...lessons.map(({ text }) => text ?? ''),
  ]);
  return { own: scrubTask(task, values, vocabulary), shared: wordsAmong(task, vocabulary) };
}

const FOLLOW_UP = /^\W*(?:and|also|yes|ok|okay|same|what about|how about)\b.{0,60}$/is;

/** "And the other one?" says what it asks only together with the message before it. */
function inContext(session: Session, turn: Turn): string {
  const earlier = FOLLOW_UP.test(turn.input) && previousTurn(session, turn);
  return earlier && earlier.actor === turn.actor ? `${earlier.input} ${turn.input}` : turn.input;
}

function previousTurn({ conversation }: Session, turn: Turn): Turn | undefined {
  const line = conversation.findLast((each) => each.role === 'assistant' && each.turn !== turn);
  return line && 'turn' in line ? line.turn : undefined;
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
