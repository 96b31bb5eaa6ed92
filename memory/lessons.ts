import { digestOf } from '../core/digest.ts';
import type { Session, Turn } from '../core/state.ts';
import { clip } from '../core/text.ts';
import type { MemoryItem, MemoryScope } from './engine.ts';

const TASK_CHARS = 500;

/** What is learned in a session is recalled only for the same agent, audience, actor and subject. */
export function learnedScope({ identity: { agent, audience, actor, subject } }: Session): MemoryScope {
  return {
    key: `learned:${digestOf([agent, audience, actor, subject?.id ?? null])}`,
    subjectId: subject?.id,
    actorId: actor,
  };
}

/** The procedure that a verified turn followed: its tools in order, with no argument or result. */
export function procedureOf(session: Session, turn: Turn): MemoryItem | null {
  const names = new Set(
    turn.calls.flatMap(({ spec, result }) => (spec && result?.isError === false ? spec.alias : [])),
  );
  if (names.size === 0 || turn.outcomeOf) return null;
  return {
    scope: learnedScope(session),
    class: 'working',
    kind: 'procedure',
    text: `A similar request was answered by calling ${[...names].join(', then ')}.`,
    tasks: [clip(turn.input, TASK_CHARS)],
    source: { type: 'harness', sessionId: session.ref.id, turnId: turn.id },
  };
}
