import { flag, type RowReader } from '../sessions/rows.ts';
import { moment } from '../ui/format.ts';

export const readRow: RowReader = (mark, { add, join, begun }) => {
  switch (mark.type) {
    case 'agent.call_paused': {
      const { callId, tool = '', awaits, until = '' } = mark.codes;
      if (awaits !== 'time' && awaits !== 'event') return false;
      const text = `${awaits === 'time' ? 'Sleeps' : 'Waits'} until ${moment(until)}`;
      join(mark, callId, 'tool', tool, { flag: { tone: 'warn', text } });
      return true;
    }
    case 'agent.event_received':
      add(mark, 'input', 'Event raised', { flag: flag('plain', 'from_outside'), detail: `by ${mark.codes.actor}` });
      return true;
    case 'agent.event_taken':
      begun.get(mark.codes.callId)?.marks.push(mark);
      return true;
    default:
      return false;
  }
};
