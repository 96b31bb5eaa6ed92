import { flag, type RowReader } from '../sessions/rows.ts';

export const readRow: RowReader = (mark, { add }) => {
  switch (mark.type) {
    case 'agent.a2a_received':
      add(mark, 'input', `From ${mark.codes.peer}`, {
        flag: flag(mark.codes.signing === 'verified' ? 'good' : 'plain', mark.codes.signing),
      });
      return true;
    case 'agent.a2a_sent':
      add(mark, 'session', `To ${mark.codes.peer}`);
      return true;
    case 'agent.a2a_failed':
      add(mark, 'session', `Exchange with ${mark.codes.peer}`, { flag: flag('bad', mark.codes.code) });
      return true;
    case 'agent.a2a_cancel_requested':
      add(mark, 'session', 'The other agent cancelled its task');
      return true;
    default:
      return false;
  }
};
