import type { Row } from '../report.ts';
import type { Outcome } from './arms.ts';

export interface Results {
  bare?: Outcome[];
  pasted?: Outcome[];
  /** By how many tasks had been taught. */
  bridle: Map<number, Outcome[]>;
  misled?: Outcome[];
}

const sumOf = (outcomes: Outcome[], key: 'isRight' | 'calls' | 'tokens') =>
  outcomes.reduce((sum, each) => sum + Number(each[key]), 0);
const shareRight = (outcomes: Outcome[]) => (100 * sumOf(outcomes, 'isRight')) / outcomes.length;
const tokensPerRight = (outcomes: Outcome[]) => sumOf(outcomes, 'tokens') / sumOf(outcomes, 'isRight');

function armRow(name: string, outcomes: Outcome[]): Row {
  const right = sumOf(outcomes, 'isRight');
  const costs = [
    `${right} of ${outcomes.length}`,
    `${(sumOf(outcomes, 'calls') / outcomes.length).toFixed(2)} model calls a question`,
    right > 0 && `${Math.round(tokensPerRight(outcomes))} tokens for each right answer`,
  ];
  return { name, value: shareRight(outcomes), unit: '% right', note: costs.filter(Boolean).join('; ') };
}

const atLeast = (name: string, value: number, unit: string, target: number): Row => ({
  name,
  value,
  unit,
  target,
  ok: value >= target,
});
const atMost = (name: string, value: number, unit: string, target: number): Row => ({
  name,
  value,
  unit,
  target,
  ok: value <= target,
});

export function rowsOf(workload: string, { bare, pasted, bridle, misled }: Results, all: number): Row[] {
  const [untaught, taught] = [bridle.get(0), bridle.get(all)];
  const sure = taught?.filter(({ wasSure }) => wasSure) ?? [];
  const others = taught?.filter(({ wasSure }) => !wasSure) ?? [];
  const isSql = workload === 'geoquery';
  const rows = [
    bare && armRow('bare loop', bare),
    pasted && armRow('pasted examples', pasted),
    ...[...bridle].map(([count, outcomes]) => armRow(`Bridle, ${count} taught`, outcomes)),
    sure.length > 0 && armRow('  where the harness was sure', sure),
    others.length > 0 && armRow('  where it was not', others),
    misled && armRow('Bridle, a tenth taught wrongly', misled),
    ...(taught
      ? [
          isSql && atLeast('right after teaching', shareRight(taught), '%', 90),
          isSql && pasted && atLeast('above pasted examples', shareRight(taught) - shareRight(pasted), 'points', 0),
          isSql &&
            bare &&
            atMost('tokens, against the bare loop', tokensPerRight(taught) / tokensPerRight(bare), 'x', 0.5),
          isSql &&
            pasted &&
            atMost('tokens, against pasted examples', tokensPerRight(taught) / tokensPerRight(pasted), 'x', 1),
          !isSql &&
            untaught &&
            atLeast('above an empty memory', shareRight(taught) - shareRight(untaught), 'points', 20),
          misled && atMost('lost to wrong lessons', shareRight(taught) - shareRight(misled), 'points', 5),
        ]
      : []),
  ];
  return rows.flatMap((row) => (row ? { ...row, name: `${workload}: ${row.name}` } : []));
}
