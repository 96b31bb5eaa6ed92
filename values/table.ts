// CSV and its relatives, as spreadsheets save them.
import { CsvError, parse } from 'csv-parse/sync';

const DELIMITERS = [',', ';', '\t', '|'];

/** The same for each way of spelling a heading. */
export const keyOf = (heading: string) => heading.toLowerCase().replace(/[\s_"-]/g, '');

export interface Columns {
  /** The header is the first line that has this one. */
  required: string;
  fields: string[];
  /** Told of each column that is no field, which is left out unless this throws. */
  onOther(heading: string): void;
  /** Told of the text above the header, which is left out. */
  onTitle?(title: string): void;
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

/** For a file of one column, in which a comma is part of the text. */
const NO_DELIMITER = '\u001f';

interface Header {
  index: number;
  delimiter: string;
}

/** The header also shows what separates the columns. */
function findHeader(lines: string[], required: string): Header | undefined {
  for (const [index, line] of lines.slice(0, 20).entries()) {
    const candidates = DELIMITERS.filter((delimiter) => line.split(delimiter).map(keyOf).includes(required));
    const delimiter = candidates.find((each) => line.includes(each)) ?? NO_DELIMITER;
    if (candidates.length > 0) return { index, delimiter };
  }
  return undefined;
}

/** With no heading to look for, the header is the first line that has any text. */
function firstHeader(lines: string[]): Header {
  const index = Math.max(
    lines.findIndex((line) => /[^\s,;|"]/.test(line)),
    0,
  );
  const [header = '', ...below] = lines
    .slice(index)
    .join('\n')
    .replace(/"[^"]*"/g, 'x')
    .split('\n')
    .filter(Boolean);
  const widthBy = (delimiter: string) => header.split(delimiter).filter(Boolean).length;
  const [delimiter] = DELIMITERS.filter((each) => widthBy(each) > 1).sort((a, b) => widthBy(b) - widthBy(a));
  const isSplitBy = (each: string) => below.filter((line) => line.includes(each)).length > below.length / 2;
  if (delimiter || !DELIMITERS.some(isSplitBy)) return { index, delimiter: delimiter ?? NO_DELIMITER };
  throw new Error(
    `line ${index + 1} may be a title, or the only heading. Remove a title, or put quotes around each cell`,
  );
}

const UNCLOSED = 'a cell opens with a quote that is never closed. Close it, and double any quote inside';

/** The parser takes a quote that anything follows for part of the text, even if that is only padding. */
const unpadded = (cell: string) => cell.replace(/^"(.*)"[ \t]+$/s, '$1').trim();

/** Each record that is not empty, with the line that it starts on. `above` lines come before the first. */
function recordsOf(lines: string[], above: number, delimiter: string) {
  const records: { where: string; record: string[] }[] = [];
  let start = above;
  try {
    parse(lines.slice(above).join('\n'), {
      ...{ delimiter, ltrim: true, relax_quotes: true, relax_column_count: true },
      on_record(cells, { lines: end }) {
        const [where, record] = [`line ${start + 1}`, cells.map(unpadded)];
        // A stray quote would take in every row up to the next one.
        const runsOn =
          record.some((cell) => /^".*\n/.test(cell)) &&
          !lines
            .slice(start, above + end)
            .join()
            .includes('"""');
        if (runsOn) throw new Error(`${where}: ${UNCLOSED}`);
        if (record.some(Boolean)) records.push({ where, record });
        start = above + end;
        return null;
      },
    });
  } catch (error) {
    throw error instanceof CsvError ? new Error(`line ${start + 1}: ${UNCLOSED}`) : error;
  }
  return records;
}

/** Around a table that was copied from a chat. */
const FENCED = /^```\w*(\r?\n.*\n)```\s*$/s;

const linesOf = (text: string) => text.replace(FENCED, '$1').split(/\r\n|\r|\n/);

export function readTable(text: string, { required, fields, onOther, onTitle }: Columns): Row[] {
  const lines = linesOf(text);
  const header = findHeader(lines, required);
  if (!header)
    throw new Error(`it needs a header with a column "${required}". Its other columns may be ${fields.join(', ')}`);
  const fieldOf = (heading: string) => {
    const field = fields.find((name) => keyOf(name) === keyOf(heading));
    if (!field) onOther(heading);
    return field;
  };
  return rowsOf(lines, header, fieldOf, onTitle);
}

/** A table whose columns are whatever its header says. A heading that is `expected` finds the header below a title. */
export function readAnyTable(text: string, expected: string[], onTitle?: Columns['onTitle']) {
  const lines = linesOf(text);
  const found = expected.flatMap((heading) => findHeader(lines, keyOf(heading)) ?? []);
  const header = found.sort((a, b) => a.index - b.index)[0] ?? firstHeader(lines);
  const headings: string[] = [];
  const fieldOf = (heading: string) => {
    headings.push(heading);
    return heading;
  };
  return { headings, rows: rowsOf(lines, header, fieldOf, onTitle) };
}

/** `fieldOf` is asked once for each heading. A column that it gives no field is left out. */
function rowsOf(
  lines: string[],
  { index, delimiter }: Header,
  fieldOf: (heading: string) => string | undefined,
  onTitle: Columns['onTitle'],
): Row[] {
  const title = lines.slice(0, index).join(' ').replaceAll(delimiter, ' ').replace(/\s+/g, ' ').trim();
  if (title) onTitle?.(title);
  const [header, ...rows] = recordsOf(lines, index, delimiter);
  const headings = header?.record ?? [];
  const named = headings.map((heading, place) => {
    if (!heading) return undefined;
    const field = fieldOf(heading);
    if (field && headings.map(keyOf).indexOf(keyOf(heading)) < place)
      throw new Error(`two columns are named "${heading}"`);
    return field ?? null;
  });
  // Files that were joined, and printed sheets, have their header again further down.
  const spelling = (record: string[]) => record.map(keyOf).join().replace(/,+$/, '');
  const repeat = spelling(headings);
  return rows.flatMap(({ where, record }) => {
    if (spelling(record) === repeat) return [];
    if (record.map(keyOf).sort().join() === headings.map(keyOf).sort().join())
      throw new Error(`${where}: the header comes again in another order. Put what follows in a file of its own`);
    const cells = record.flatMap((cell, place): Row['cells'] => {
      const field = named[place];
      if (field === null || cell === '') return [];
      if (!field)
        throw new Error(`${where}: "${cell}" is in no column. Put quotes around text that has "${delimiter}"`);
      return [[field, cell]];
    });
    return { where, cells };
  });
}
