import { flag, type RowReader } from '../sessions/rows.ts';
import { shortId } from '../ui/format.ts';

export const readRow: RowReader = (mark, { steps, add }) => {
  switch (mark.type) {
    case 'agent.forked': {
      const first = steps[0]?.marks[0];
      const source = first?.type === 'agent.session.requested' ? first.codes.forkOf : undefined;
      add(mark, 'session', 'Forked', {
        detail: source ? `from ${shortId(source.sessionId)}, after its event ${source.seq}` : '',
      });
      return true;
    }
    case 'agent.effect_recalled': {
      const { tool = '', origin = '' } = mark.codes;
      const [sessionId = ''] = origin.split('/');
      add(mark, 'tool', tool, {
        detail: `Answered from the record of ${shortId(sessionId)}`,
        flag: flag('info', 'not_run_again'),
      });
      return true;
    }
    default:
      return false;
  }
};
