import { flag, type RowReader } from '../sessions/rows.ts';
import { moment, words } from '../ui/format.ts';

export const readRow: RowReader = (mark, { add }) => {
  switch (mark.type) {
    case 'schedule.fired': {
      const { schedule, scheduledFor = mark.at } = mark.codes;
      add(mark, 'session', 'Schedule fired', { detail: `${schedule}, for ${moment(scheduledFor)}` });
      return true;
    }
    case 'schedule.run_abandoned':
      add(mark, 'session', 'Run given up', { detail: words(mark.codes.cause ?? mark.codes.reason ?? '') });
      return true;
    case 'schedule.run_failed':
      add(mark, 'session', 'Failure announced', { flag: flag('bad', mark.codes.reason) });
      return true;
    case 'schedule.run_ended':
      add(mark, 'session', 'Run ended', { detail: words(mark.codes.outcome ?? '') });
      return true;
    default:
      return false;
  }
};
