// Sums with no binary rounding. The console and the CLI work them out too, as rows are struck.
import { amountsOf } from './columns.ts';
import type { BatchRow, Column, Total } from './schema.ts';

function scaled(amount: string): { units: bigint; places: number } {
  const [mantissa = '', exponent = '0'] = amount.split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  return { units: BigInt(whole + fraction), places: fraction.length - Number(exponent) };
}

/** It has as many decimal places as the most precise of the amounts. */
function sumOf(amounts: string[]): string {
  const terms = amounts.map(scaled);
  const places = terms.reduce((most, term) => Math.max(most, term.places), 0);
  const sum = terms.reduce((total, term) => total + term.units * 10n ** BigInt(places - term.places), 0n);
  const digits = `${sum < 0n ? -sum : sum}`.padStart(places + 1, '0');
  const point = digits.length - places;
  return `${sum < 0n ? '-' : ''}${digits.slice(0, point)}${places > 0 ? '.' : ''}${digits.slice(point)}`;
}

export function totalsOf(columns: Column[], rows: Pick<BatchRow, 'args'>[]): Total[] {
  return columns
    .filter(({ numeric }) => numeric)
    .flatMap((column) =>
      [...amountsOf(column, rows)].map(([currency, group]) => ({
        column: column.name,
        currency,
        sum: sumOf(group.map(({ amount }) => amount)),
        rows: group.length,
      })),
    );
}

/** Whether a row has taken effect, or still can. */
export const counts = ({ status }: Pick<BatchRow, 'status'>) => ['pending', 'approved', 'executed'].includes(status);

export const totalName = ({ column, currency }: Total) => (currency ? `${column} in ${currency}` : column);

/** With separators, and still exact. */
export const sumText = ({ sum }: Total) => sum.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en'));
