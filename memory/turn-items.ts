// The parts of a memory that come from its turn: whose it is, its source, and the request that led to it.
import type { Call } from '../core/session/call.ts';
import { profileOf, type Session } from '../core/session/state.ts';
import type { Turn } from '../core/session/turn.ts';
import type { Lesson } from '../core/types/lessons.ts';
import type { MemorySource } from '../core/types/memory.ts';
import { stringsIn } from '../values/json.ts';
import type { MemoryItem } from './engine.ts';
import { clipIn, withoutPrivate, withPrivateValues } from './private-values.ts';
import { type Learner, privateScope, sharedScope } from './scopes.ts';
import { scrubTask, wordsAmong } from './scrub.ts';

const TASK_CHARS = 500;
const TEXT_CHARS = 1000;

export function learnerOf(session: Session, actor = session.identity.actor): Learner {
  const { subject, metadata } = session.identity;
  return { ...profileOf(session), actor, subjectId: subject?.id, sessionId: session.ref.id, metadata };
}

/** The calls that the model or the harness made. A program's may be thousands, and follow from its code. */
export const ownCallsOf = ({ calls }: Turn) => calls.filter(({ madeBy }) => !madeBy);

export function fromTool(session: Session, turn: Turn, call: Call, lesson: Lesson): MemoryItem {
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

/** What every session of the agent may be shown of the turn's tools. */
export const vocabularyOf = (turn: Turn): string[] =>
  ownCallsOf(turn).flatMap(({ tool, spec, lessons = [] }) => [
    tool,
    spec?.description ?? '',
    ...lessons.map(({ text }) => (spec?.step ? '' : (text ?? ''))),
  ]);

/** The task texts by which a turn's lessons are found: one for their owner, and one that is safe to share. */
export function tasksOf(session: Session, turn: Turn): { own: string; shared: string } {
  const task = clipIn(session, withoutPrivate(session, inContext(session, turn)), TASK_CHARS);
  const values = [...ownCallsOf(turn).flatMap(({ args }) => stringsIn(args)), ...stringsIn(session.identity.metadata)];
  const vocabulary = vocabularyOf(turn);
  return { own: scrubTask(task, values, vocabulary), shared: wordsAmong(task, vocabulary) };
}

const FOLLOW_UP = /^\W*(?:and|also|yes|ok|okay|same|what about|how about)\b.{0,60}$/is;

/** "And the other one?" says what it asks only together with the message before it. */
function inContext(session: Session, turn: Turn): string {
  const earlier = FOLLOW_UP.test(turn.input) && previousTurn(session, turn);
  return earlier && earlier.actor === turn.actor ? `${earlier.input} ${turn.input}` : turn.input;
}

export function previousTurn({ conversation }: Session, turn: Turn): Turn | undefined {
  const line = conversation.findLast((each) => each.role === 'assistant' && each.turn !== turn);
  return line && 'turn' in line ? line.turn : undefined;
}
