import { DRIVER, flag, type RowReader } from '../sessions/rows.ts';

export const readRow: RowReader = (mark, { join }) => {
  switch (mark.type) {
    case 'agent.guest_started':
      join(mark, DRIVER, 'model', `${mark.codes.runtime}`, { detail: 'Guest agent', caller: 'the guest' });
      return true;
    case 'agent.guest_responded':
      join(mark, DRIVER, 'model', 'Guest', { open: false });
      return true;
    case 'agent.guest_failed':
      join(mark, DRIVER, 'model', 'Guest', { open: false, flag: flag('bad', mark.codes.code) });
      return true;
    default:
      return false;
  }
};
