import type { Projector } from '../../../store/projections.ts';
import { waiterRow } from '../../temporal/turns/waiters.ts';
import { runOf } from '../rules.ts';

/** Has the run's workflow signalled. The first turn has ended by then, so the row is due as soon as it is there. */
export const projectRunEnds: Projector = (session, { type }) => {
  if (type !== 'schedule.run_ended') return [];
  const workflowId = runOf(session).fired?.workflowId;
  const [turnId] = session.turns.keys();
  return workflowId && turnId ? [waiterRow({ session: session.ref, turnId, workflowId })] : [];
};
