import { flag, type RowReader } from '../sessions/rows.ts';

export const readRow: RowReader = (mark, { steps, join }) => {
  switch (mark.type) {
    case 'agent.input_received':
      steps.at(-1)?.marks.push(mark);
      return true;
    case 'agent.input_processed': {
      const { preprocessor = '', model, problem, usage, costUsd, durationMs } = mark.codes;
      const tokens = usage ? usage.inputTokens + usage.outputTokens : undefined;
      const more = {
        open: false,
        detail: model ?? '',
        flag: problem && flag('warn', problem),
        tokens,
        costUsd,
        durationMs,
      };
      join(mark, 'model', 'model', '', { ...more, title: `Read a file: ${preprocessor}` });
      return true;
    }
    default:
      return false;
  }
};
