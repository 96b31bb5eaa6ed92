// The rows of a user's file.
import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { CliError } from '../../../cli/failure.ts';
import { decode } from '../../../values/decode.ts';
import { isJsonObject, type Json, type JsonObject } from '../../../values/json.ts';
import { LIMITS } from '../../../values/limits.ts';
import { quoteLongNumbers } from '../../../values/numbers.ts';
import { readAnyTable } from '../../../values/table.ts';
import { clip, messageOf } from '../../../values/text.ts';

interface Reading {
  /** The columns that the command names. */
  expected: string[];
  /** Warns about what is left out. */
  note(text: string): void;
}

function readCsv(text: string, { expected, note }: Reading): JsonObject[] {
  const onTitle = (title: string) => note(`"${clip(title, 80)}" is left out, as it is above the header`);
  const { headings, rows } = readAnyTable(text, expected, onTitle);
  // A bare list would lose its first row unseen.
  if (expected.length === 0) note(`"${clip(headings.join(', '), 80)}" is taken as the header, and is not run`);
  const blank = headings.map((heading) => [heading, '']);
  return rows.map(({ cells }) => Object.fromEntries([...blank, ...cells]));
}

/** A number that JavaScript would round, such as a long id, becomes a string. */
function parseExactly(text: string, where = ''): Json {
  try {
    JSON.parse(text);
  } catch (error) {
    throw new Error(`${where}${messageOf(error)}`);
  }
  return JSON.parse(quoteLongNumbers(text));
}

function rowOf(value: Json, where: string): JsonObject {
  if (isJsonObject(value)) return value;
  throw new Error(`${where}: expected an object, such as {"name":"value"}`);
}

/** A list, or an object around its only list, as an API's answer is. */
function readJson(text: string, { note }: Reading): JsonObject[] {
  const value = parseExactly(text);
  const members = Object.entries(isJsonObject(value) ? value : { value });
  const [list, ...others] = members.flatMap(([name, rows]) => (Array.isArray(rows) ? { name, rows } : []));
  if (!list || others.length > 0) throw new Error('expected one list of objects');
  if (members.length > 1) note(`all but "${clip(list.name, 80)}" is left out`);
  return list.rows.map((row, index) => rowOf(row, `item ${index + 1}`));
}

function readJsonLines(text: string): JsonObject[] {
  return text.split(/\r\n|\r|\n/).flatMap((line, index) => {
    const where = `line ${index + 1}`;
    return line.trim() ? [rowOf(parseExactly(line, `${where}: expected one JSON object on each line. `), where)] : [];
  });
}

const READERS = new Map<string, (text: string, reading: Reading) => JsonObject[]>([
  ['.csv', readCsv],
  ['.tsv', readCsv],
  ['.txt', readCsv],
  ['.json', readJson],
  ['.jsonl', readJsonLines],
  ['.ndjson', readJsonLines],
]);

export function readRows(path: string, reading: Reading): JsonObject[] {
  try {
    const read = READERS.get(extname(path).toLowerCase());
    if (!read) throw new Error(`its name must end in one of ${[...READERS.keys()].join(', ')}`);
    const rows = read(decode(readFileSync(path)), reading);
    if (rows.length === 0) throw new Error('it has no rows');
    if (rows.length > LIMITS.jobRows)
      throw new Error(`it has ${rows.length} rows, and a job may have ${LIMITS.jobRows}. Split it`);
    return rows;
  } catch (error) {
    throw new CliError('usage', `Cannot read ${path}: ${messageOf(error)}`);
  }
}

export function readSchema(path: string): JsonObject {
  try {
    return rowOf(JSON.parse(decode(readFileSync(path))), 'the schema');
  } catch (error) {
    throw new CliError('usage', `Cannot read ${path}: ${messageOf(error)}`);
  }
}
