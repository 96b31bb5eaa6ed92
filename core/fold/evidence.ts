import { clip } from '../../values/text.ts';
import { describeConflict } from '../prompt/text.ts';
import type { Call } from '../session/call.ts';
import type { Folds } from '../session/rulebook.ts';
import type { Session, Statement } from '../session/state.ts';
import { callOf, callSignature, must, specOf, statementKey, turnOf } from '../session/state.ts';
import type { StatedFact } from '../types/policy.ts';
import type { Evidence } from '../types/resources.ts';
import { tellNotes } from './turns.ts';

/**
 * Records a result's facts, in place of those from an identical earlier call. An effect outdates all `current` ones.
 */
export function noteStatements(session: Session, call: Call, facts: StatedFact[], at: string): void {
  if (specOf(call).tier !== 'read') {
    for (const [key, known] of session.statements)
      session.statements.set(
        key,
        known.filter(({ current }) => !current),
      );
  }
  if (facts.length === 0) return;
  const signature = callSignature(call.tool, call.args);
  for (const key of new Set(facts.map(statementKey))) {
    session.statements.set(
      key,
      (session.statements.get(key) ?? []).filter((known) => known.signature !== signature),
    );
  }
  for (const fact of facts) {
    session.statements
      .get(statementKey(fact))
      ?.push({ ...fact, label: call.label, signature, ...periodOf(fact, Date.parse(at)) });
  }
}

/** When a fact holds. One that names no period is about the moment of its call. */
export function periodOf({ from, to }: StatedFact, statedAt: number): Pick<Statement, 'current' | 'start' | 'end'> {
  if (from === undefined && to === undefined) return { current: true, start: statedAt, end: statedAt };
  return {
    current: false,
    start: from === undefined ? -Infinity : Date.parse(from),
    end: to === undefined ? Infinity : Date.parse(to),
  };
}

export const evidenceFolds = {
  'agent.evidence_conflict_detected'(
    session,
    { data: { conflictId: id, callId = '', entity = '', attribute = '', readings } },
  ) {
    if (id === undefined) return;
    const conflict = { id, entity, attribute, readings, open: true };
    session.conflicts.set(id, conflict);
    const { from, result, background } = callOf(session, callId);
    if (from && result) result.text += `\n${describeConflict(session, conflict)}`;
    else session.notes.push(describeConflict(session, conflict));
    if (background) return;
    const turn = turnOf(session);
    turn.setbacks.conflicts += 1;
    // The result may have just closed its round, and no model call has been made since.
    if (turn.phase === 'act' && !turn.driver.loop) tellNotes(session);
  },

  'agent.evidence_conflict_resolved'(session, { data }) {
    const conflict = must(session.conflicts.get(data.conflictId), data.conflictId);
    conflict.open = false;
    turnOf(session).inferenceNotes.push(data.inferenceNotes);
    // The rejected reading no longer conflicts with later results, but stays in the evidence pool.
    const key = statementKey({ ...conflict, value: null });
    const lost = conflict.readings.filter(({ label }) => label !== data.chosen);
    const stands = (fact: StatedFact & { label: string }) =>
      !lost.some(({ label, value }) => label === fact.label && value === fact.value);
    session.statements.set(key, (session.statements.get(key) ?? []).filter(stands));
  },
} satisfies Partial<Folds>;

const EXCERPT_CHARS = 500;

/** Adds to the evidence pool. The pool only grows, so an item can be cited for the rest of the session. */
export function addEvidence(
  session: Session,
  item: Omit<Evidence, 'excerpt'> & { isGuidance?: boolean },
  text: string,
  shown = text,
): void {
  session.evidence.set(item.label, { ...item, excerpt: clip(text, EXCERPT_CHARS), text, shown: new Set([shown]) });
}
