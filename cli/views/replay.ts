import type { Replay } from '../../client/index.ts';
import { green, indented, lines, oneLine, red, type Text } from '../text.ts';
import { count, fields } from './layout.ts';

export function replayView({ mode, verdict, events, diff }: Replay): Text {
  const differences = diff.map(({ seq, cause, recorded, replayed }) =>
    indented(
      fields({
        Event: String(seq),
        Cause: oneLine(cause),
        Recorded: JSON.stringify(recorded),
        Replayed: JSON.stringify(replayed),
      }),
    ),
  );
  const coloured = verdict === 'diverged' ? red(verdict) : green(verdict);
  return lines([`${mode}: `, coloured, ` (${count(events, 'event')} reproduced)`], ...differences);
}
