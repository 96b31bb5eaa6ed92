import type { RowReader } from '../sessions/rows.ts';

export const readRow: RowReader = (mark, { add }) => {
  if (mark.type !== 'agent.turn_abandoned') return false;
  add(mark, 'session', 'Turn abandoned', { detail: 'The workflow that asked for it was cancelled' });
  return true;
};
