import { amountsOf } from './columns.ts';
import type { BatchRow, Column, Flag } from './schema.ts';

/** Among fewer amounts, none is usual. */
const MIN_ROWS = 4;
/** In robust standard deviations from the median: the modified z-score. */
const FAR = 3.5;

const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? 0;

/**
 * The median deviation is zero if most amounts are the same, and the ninth decile then takes its place. The divisors
 * make each a standard deviation for normal data.
 */
const spreadOf = (deviations: number[]) => quantile(deviations, 0.5) / 0.6745 || quantile(deviations, 0.9) / 1.645;

/** The amounts that lie far from the others of their column and currency. A few extreme ones cannot hide the rest. */
export function* outliersOf<Row extends Pick<BatchRow, 'args'>>(
  columns: Column[],
  rows: Row[],
): Generator<[Row, Flag]> {
  for (const column of columns.filter(({ numeric }) => numeric)) {
    for (const group of amountsOf(column, rows).values()) {
      if (group.length < MIN_ROWS) continue;
      const values = group.map(({ amount }) => Number(amount));
      const median = quantile(values, 0.5);
      // The floor passes over the errors of a script's own arithmetic, as in 10.499999999999998.
      const spread = Math.max(spreadOf(values.map((value) => Math.abs(value - median))), Math.abs(median) * 1e-9);
      for (const { row, amount } of group) {
        const distance = Number(amount) - median;
        if (Math.abs(distance) <= FAR * spread) continue;
        const detail = `${column.name} is far ${distance > 0 ? 'above' : 'below'} the median of ${median}`;
        yield [row, { kind: 'outlier', column: column.name, detail }];
      }
    }
  }
}
