import type { EventData } from '../events/index.ts';
import type { Consequences } from '../session/rulebook.ts';
import { type Conflict, callOf, type Session, type Statement, statementKey } from '../session/state.ts';

const MAX_CONFLICTS_PER_RESULT = 10;

export function openConflicts(session: Session): Conflict[] {
  return [...session.conflicts.values()].filter(({ open }) => open);
}

/** Spans are half-open, so one that ends as the next begins does not overlap it. Equal instants do overlap. */
function overlap(a: Statement, b: Statement): boolean {
  return a.start === b.start || (a.start < b.end && b.start < a.end);
}

function contradict(a: Statement, b: Statement): boolean {
  // Two current statements are always compared. Any other pair is compared only if the spans overlap.
  return String(a.value) !== String(b.value) && ((a.current && b.current) || overlap(a, b));
}

/** Raises a conflict for each fact of a new result that contradicts one which still stands. */
export function* detectConflicts(
  session: Session,
  { callId, facts = [] }: EventData<'agent.tool_returned'>,
): Consequences {
  const { label } = callOf(session, callId);
  let raised = 0;
  for (const key of new Set(facts.map(statementKey))) {
    const known = session.statements.get(key) ?? [];
    for (const fact of known.filter((each) => each.label === label)) {
      const other = known.find((each) => contradict(each, fact));
      if (!other) continue;
      if (raised++ >= MAX_CONFLICTS_PER_RESULT) return;
      yield {
        type: 'agent.evidence_conflict_detected',
        data: {
          conflictId: `c${session.conflicts.size + 1}`,
          between: 'results',
          callId,
          entity: fact.entity,
          attribute: fact.attribute,
          readings: [other, fact].map(({ label, value }) => ({ label, value })),
        },
      };
      break;
    }
  }
}
