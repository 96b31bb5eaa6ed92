import type { Difference, Replay, ReplaySummary } from '../../client/index.ts';
import { isJsonObject, type Json } from '../../values/json.ts';
import { dim, green, indented, lines, oneLine, paragraphs, red, type Text, yellow } from '../text.ts';
import { count, fields, table, timestamp } from './layout.ts';

const VALUE_CHARS = 60;
const EVENT_CHARS = 400;
const COLOURS = { identical: green, diverged: red, divergence_explained: yellow };

const verdictView = ({ verdict, cause }: ReplaySummary): Text => COLOURS[verdict](verdict, cause && `, by ${cause}`);

/** Two long values are shown from just before their first difference. */
function sideBySide(...values: (Json | undefined)[]): Text[] {
  const texts = values.map((value) => (value === undefined ? '' : JSON.stringify(value)));
  const [one = '', other = ''] = texts;
  let same = 0;
  while (same < one.length && one[same] === other[same]) same += 1;
  const start = same > VALUE_CHARS / 2 ? same - VALUE_CHARS / 4 : 0;
  return texts.map((text) => (text ? oneLine(`${start > 0 ? '…' : ''}${text.slice(start)}`, VALUE_CHARS) : '-'));
}

function eventView(event: Json): Text {
  return isJsonObject(event) ? oneLine(`${event.type} ${JSON.stringify(event.data)}`, EVENT_CHARS) : dim('nothing');
}

export function differenceView({ seq, detail, paths, recorded, replayed }: Difference): Text {
  const rows = paths.map((each) => [oneLine(each.path), ...sideBySide(each.recorded, each.replayed)]);
  return lines(
    [`Event ${seq}: `, oneLine(detail)],
    (recorded ?? replayed) !== null &&
      indented(fields({ Recorded: eventView(recorded), Replayed: eventView(replayed) })),
    rows.length > 0 && indented(table(['PATH', 'RECORDED', 'REPLAYED'], rows)),
  );
}

export function replayView(run: Replay): Text {
  return paragraphs(
    [`${run.mode}: `, verdictView(run), ` (${count(run.events, 'event')} reproduced)`],
    run.note && dim(run.note),
    run.live &&
      dim(
        `Answered by ${oneLine(run.live.models.join(', ')) || 'no model'}`,
        run.live.costUsd !== null && `, for $${run.live.costUsd}`,
      ),
    ...run.diff.map(differenceView),
  );
}

export function replayTable(runs: ReplaySummary[]): Text {
  return table(
    ['ID', 'MODE', 'AT', 'BY', 'VERDICT'],
    runs.map((run) => [run.id, run.mode, timestamp(run.createdAt), oneLine(run.actor), verdictView(run)]),
  );
}
