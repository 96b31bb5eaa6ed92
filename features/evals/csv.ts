// Scenarios as a table: a row for each, or for each of its turns.
import { parse } from 'yaml';
import { readTable, type Unchecked } from '../../values/table.ts';
import { clip, messageOf } from '../../values/text.ts';
import { expectation } from './schema/scenario.ts';

type Reader = (cell: string) => unknown;

const text: Reader = (cell) => cell;
const word: Reader = (cell) => cell.toLowerCase().replace(/[\s-]+/g, '_');
const eachLine: Reader = (cell) => cell.split('\n').flatMap((line) => line.trim() || []);

function yaml(cell: string): unknown {
  if (/(^|[[{:,])\s*[“„]/.test(cell)) throw new Error('it has curly quotes where straight ones belong');
  return parse(cell);
}
const listOf: Reader = (cell) => [yaml(cell)].flat();
const names: Reader = (cell) => (/^[[{]|^- /.test(cell) ? listOf(cell) : cell.split(/[\s,;]+/).filter(Boolean));
const namesOrNone: Reader = (cell) => (cell.toLowerCase() === 'none' ? [] : names(cell));

/** No is the same as leaving the cell empty. */
function yes(cell: string): true | undefined {
  if (/^(true|yes|y|x|1)$/i.test(cell)) return true;
  if (/^(false|no|n|0)$/i.test(cell)) return undefined;
  throw new Error(`"${cell}" is neither yes nor no`);
}

function number(cell: string): number {
  const digits = cell
    .normalize('NFKC')
    .replace(/^\$\s*|\s*(\$|USD)$/g, '')
    // Marks between thousands, where they can be nothing else.
    .replace(/^\d{1,3}(?:( )\d{3}(?: \d{3})*(?:[.,]\d+)?|([.,])\d{3}(?:\2\d{3})*(?!\2)[.,]\d+)$/, (all, space, mark) =>
      all.replaceAll(space ?? mark, ''),
    );
  if (/^[1-9]\d{0,2},\d{3}$/.test(digits))
    throw new Error(`"${cell}" can be read in two ways: write it without the comma`);
  if (/^\d*[.,]?\d+(e[+-]?\d+)?$/i.test(digits)) return Number(digits.replace(',', '.'));
  throw new Error(`"${cell}" is not a number`);
}

function withUnit(cell: string): string {
  if (/[a-z]$/i.test(cell)) return cell.replace(',', '.').replace(/\s/g, '').toLowerCase();
  throw new Error(`"${cell}" needs a unit, as in 500ms or 10s`);
}

const COLUMNS: Record<string, Reader> = {
  ...{ name: text, turn: number, input: text, description: text, tags: names, agent: text, audience: word, role: text },
  subject: (cell) => (cell.startsWith('{') ? yaml(cell) : cell),
  ...{ metadata: yaml, memories: eachLine, tools: listOf, reviews: listOf },
  ...{ calls: names, callsInOrder: names, onlyCalls: namesOrNone, noCalls: names, effects: namesOrNone },
  ...{ contains: eachLine, excludes: eachLine, matches: eachLine, output: yaml, grounded: yes, state: word },
  ...{ maxCostUsd: number, maxLatency: withUnit, graders: names, judge: eachLine },
};

type Fields = Record<string, unknown>;

function fieldsOf(where: string, cells: [string, string][]): { own: Fields; expect: Fields } {
  const parts = { own: {} as Fields, expect: {} as Fields };
  for (const [field, cell] of cells) {
    try {
      const value = COLUMNS[field]?.(cell.trim());
      if (value !== undefined) parts[field in expectation.shape ? 'expect' : 'own'][field] = value;
    } catch (error) {
      throw new Error(`${where}: ${field}: ${messageOf(error).split('\n')[0]}`);
    }
  }
  return parts;
}

export function readCsvScenarios(source: string): Unchecked[] {
  const fields = Object.keys(COLUMNS);
  const rows = readTable(source, {
    required: 'input',
    fields,
    // A column that is passed over may be a check, without which a scenario would pass.
    onOther(heading) {
      if (/^(note|comment|remark)s?$/i.test(heading)) return;
      throw new Error(`the column "${heading}" is none of ${fields.join(', ')}. Rename it, or call it "notes"`);
    },
  });
  const found: { where: string; fields: Fields & { turns: Fields[] } }[] = [];
  for (const { where, cells } of rows.filter((row) => row.cells.length > 0)) {
    const { own, expect } = fieldsOf(where, cells);
    const { turn = 1, input, memories, ...rest } = own;
    if (input === undefined) throw new Error(`${where}: input: it is empty`);
    const step = { input, ...(memories !== undefined && { memories }), expect };
    if (turn === 1) {
      if (rest.subject !== undefined && rest.name === undefined)
        throw new Error(
          `${where}: name: a row with a subject needs one. Its input would be its name, which no erasure reaches`,
        );
      found.push({ where, fields: { name: clip(String(input).replace(/\s+/g, ' '), 100), ...rest, turns: [step] } });
      continue;
    }
    const earlier = found.at(-1)?.fields;
    if (!earlier || turn !== earlier.turns.length + 1)
      throw new Error(`${where}: turn ${turn} does not follow the row above it`);
    earlier.turns.push(step);
    for (const [field, value] of Object.entries(rest)) {
      const before = earlier[field];
      if (field === 'tools' || field === 'reviews') earlier[field] = [before ?? [], value].flat();
      else if (JSON.stringify(before) !== JSON.stringify(value))
        throw new Error(`${where}: ${field} differs from that of turn 1`);
    }
  }
  return found;
}
