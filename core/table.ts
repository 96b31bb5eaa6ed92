// CSV and its relatives, as spreadsheets save them.
import { parse } from 'csv-parse/sync';

const DELIMITERS = [',', ';', '\t', '|'];

const keyOf = (heading: string) => heading.toLowerCase().replace(/[\s_"-]/g, '');

export interface Columns {
  /** The header is the first line that has this one. */
  required: string;
  fields: string[];
  skip: string[];
  /** What to do about a column that is neither a field nor skipped. */
  advice: string;
}

/** A record of a file, before it is checked. */
export interface Unchecked {
  /** Such as `line 3`. */
  where: string;
  fields: object;
}

export interface Row {
  /** Such as `line 3`. */
  where: string;
  /** Those that are not blank. */
  cells: [field: string, text: string][];
}

/** The header also shows what separates the columns. */
function findHeader(text: string, { required, fields }: Columns): { line: number; delimiter: string } {
  for (const [index, line] of text.split(/\r\n|\r|\n/, 20).entries()) {
    const candidates = DELIMITERS.filter((delimiter) => line.split(delimiter).map(keyOf).includes(required));
    const delimiter = candidates.find((each) => line.includes(each)) ?? candidates[0];
    if (delimiter) return { line: index + 1, delimiter };
  }
  throw new Error(`it needs a header with a column "${required}". Its other columns may be ${fields.join(', ')}`);
}

export function readTable(text: string, columns: Columns): Row[] {
  const { fields, skip, advice } = columns;
  const { line, delimiter } = findHeader(text, columns);
  const [header, ...rows] = parse(
    text
      .replace(/\r\n?/g, '\n')
      .split('\n')
      .slice(line - 1)
      .join('\n'),
    { delimiter, info: true, trim: true, relax_column_count: true, skip_records_with_empty_values: true },
  ) as unknown as { record: string[]; info: { lines: number } }[];
  const named = (header?.record ?? []).map((heading, place, all) => {
    if (skip.map(keyOf).includes(keyOf(heading))) return null;
    const field = fields.find((name) => keyOf(name) === keyOf(heading));
    if (heading && !field)
      throw new Error(`line ${line}: the column "${heading}" is none of ${fields.join(', ')}. ${advice}`);
    if (field && all.map(keyOf).indexOf(keyOf(heading)) < place) throw new Error(`two columns are named "${heading}"`);
    return field;
  });
  return rows.map(({ record, info }) => {
    const where = `line ${info.lines + line - 1}`;
    const cells = record.flatMap((cell, place): Row['cells'] => {
      const field = named[place];
      if (field === null || cell.trim() === '') return [];
      if (!field)
        throw new Error(`${where}: "${cell}" is in no column. Put quotes around text that has "${delimiter}"`);
      return [[field, cell]];
    });
    return { where, cells };
  });
}
