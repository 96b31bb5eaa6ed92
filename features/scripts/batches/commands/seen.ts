// Showing and deciding are two commands, so the first prints a code by which the second knows the rows that were read.
import { CliError } from '../../../../cli/failure.ts';
import { digestOf } from '../../../../values/digest.ts';
import type { Batch, BatchRow } from '../schema.ts';

export function seenCodeOf(rows: BatchRow[]): string {
  const read = rows.map(({ id, digest, status }) => [id, digest, status === 'pending']);
  return `${rows.length}-${digestOf(read).slice(0, 16)}`;
}

/** Rows that have joined since are left out. */
export function rowsSeen({ id, rows }: Batch, code: string): BatchRow[] {
  const [, count] = /^(\d+)-[0-9a-f]{16}$/.exec(code) ?? [];
  if (!count) throw new CliError('usage', `--seen: give the code that \`bridle batches show ${id}\` prints.`);
  const seen = rows.slice(0, Number(count));
  if (seenCodeOf(seen) === code) return seen;
  const why = 'Rows have been edited or decided, or have expired, since that code was printed';
  throw new CliError('stale_digest', `Nothing was decided. ${why}. Read them again: bridle batches show ${id}`);
}

/** Each of `names` is a row's number, a range of numbers, or a row's id. */
export function rowsNamed(rows: BatchRow[], names: string[]): Set<BatchRow> {
  return new Set(
    names.flatMap((name) => {
      const [, from = '0', to = from] = /^(\d+)(?:-(\d+))?$/.exec(name) ?? [];
      const found = rows.filter(({ id, number }) => id === name || (number >= Number(from) && number <= Number(to)));
      if (found.length === Number(to) - Number(from) + 1 && found.length > 0) return found;
      throw new CliError('usage', `--strike: "${name}" is not among the rows that you read, 1 to ${rows.length}.`);
    }),
  );
}
