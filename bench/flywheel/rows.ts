import type { Row } from '../report.ts';
import type { Rename } from './rename.ts';
import type { Outcome } from './session.ts';

export interface Comparison {
  database: string;
  off: Outcome[];
  on: Outcome[];
}

type Count = Exclude<keyof Outcome, 'problem'>;

const total = (outcomes: Outcome[], key: Count) => outcomes.reduce((sum, each) => sum + Number(each[key]), 0);
const mean = (outcomes: Outcome[], key: Count) => total(outcomes, key) / outcomes.length;

export function comparisonRows(comparisons: Comparison[]): Row[] {
  const off = comparisons.flatMap((each) => each.off);
  const on = comparisons.flatMap((each) => each.on);
  const costRows = (name: string, key: Count, unit: string, target: number, meets: (ratio: number) => boolean) => {
    const ratio = mean(on, key) / mean(off, key);
    return [
      { name: `${name} per task, memory off`, value: mean(off, key), unit },
      { name: `${name} per task, memory on`, value: mean(on, key), unit },
      { name: `${name}, on / off`, value: ratio, unit: 'x', target, ok: meets(ratio) },
      ...comparisons.map(({ database, off, on }) => ({
        name: `  ${name}, ${database}`,
        value: mean(on, key) / mean(off, key),
        unit: 'x',
        note: `${[off, on].map((arm) => Number(mean(arm, key).toFixed(2))).join(' to ')}, over ${on.length} tasks`,
      })),
    ];
  };
  const answerRows = (arm: 'off' | 'on', outcomes: Outcome[]): Row[] => [
    {
      name: `right answers, memory ${arm}`,
      value: total(outcomes, 'right'),
      unit: 'tasks',
      note: `of ${outcomes.length}; ${total(outcomes, 'failedQueries')} of ${total(outcomes, 'queries')} queries failed`,
    },
    ...comparisons.flatMap(({ database, [arm]: own }) =>
      own.flatMap(({ right, problem }, index) =>
        right ? [] : { name: `  memory ${arm}, ${database} ${index + 1}`, value: 1, unit: 'task', note: problem },
      ),
    ),
  ];
  return [
    ...costRows('model calls', 'modelCalls', 'calls', 0.5, (ratio) => ratio <= 0.5),
    ...costRows('tokens', 'tokens', 'tokens', 1, (ratio) => ratio < 1),
    ...answerRows('off', off),
    ...answerRows('on', on),
  ];
}

export function renameRow(database: string, rename: Rename | undefined, outcomes: Outcome[]): Row {
  const name = `failures after a rename, ${database}`;
  if (!rename) return { name, value: 0, unit: 'queries', note: 'Not run: no learned column can be renamed' };
  const [failures, right] = [total(outcomes, 'failedQueries'), total(outcomes, 'right')];
  const repeats = total(outcomes.slice(1), 'failedQueries');
  return {
    name,
    value: failures,
    unit: 'queries',
    target: 1,
    ok: failures <= 1 && repeats === 0 && right === outcomes.length,
    note: `${rename.table}.${rename.column}: ${right} of ${outcomes.length} sessions right, ${repeats} failures after the first session`,
  };
}
