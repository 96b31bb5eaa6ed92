// The file of a job's results.
import { accessSync, constants, statSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import { CliError } from '../../../cli/failure.ts';
import { type Client, paginate } from '../../../client/index.ts';
import { isJsonObject, type Json, type JsonObject } from '../../../values/json.ts';
import { messageOf } from '../../../values/text.ts';
import { cellOf, columnsOf, textOf } from '../messages.ts';
import type { JobResult } from '../schema.ts';

/** What the command was given, where that is at hand. */
export interface Given {
  rows?: JsonObject[];
  output?: JsonObject;
}

const NUMBER = /^-?\d+([.,]\d+)*$/;

/** A spreadsheet would run text that starts as a formula does, unless an apostrophe comes first. */
function csvCell(value: Json | undefined): string {
  const given = textOf(value);
  const text =
    typeof value === 'string' && /^\s*[=+\-@]|^[\t\r]/.test(given) && !NUMBER.test(given) ? `'${given}` : given;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const OWN_COLUMNS = ['state', 'outcome', 'reason', 'reply', 'effects', 'costUsd', 'tokens', 'sessionId'] as const;

/** A heading that is taken gets a prefix. */
function toCsv(results: JobResult[], { rows = [], output }: Given): string {
  const outputs = results.map((result) => (isJsonObject(result.output) ? result.output : {}));
  const fields = columnsOf([isJsonObject(output?.properties) ? output.properties : {}, ...outputs]);
  const columns = columnsOf(rows);
  const taken = new Set(['row', ...OWN_COLUMNS].map((name) => name.toLowerCase()));
  function heading(name: string, prefix: string): string {
    if (taken.has(name.toLowerCase())) return heading(`${prefix}.${name}`, prefix);
    taken.add(name.toLowerCase());
    return name;
  }
  const header = [
    'row',
    ...columns.map((name) => heading(name, 'input')),
    ...fields.map((name) => heading(name, 'output')),
    ...OWN_COLUMNS,
  ];
  const records = results.map((result, index) => [
    result.row,
    ...columns.map((name) => cellOf(rows[result.row - 1] ?? {}, name)),
    ...fields.map((name) => cellOf(outputs[index] ?? {}, name)),
    ...OWN_COLUMNS.map((name) => (name === 'effects' ? result.effects.join(' ') : result[name])),
  ]);
  // Without the byte-order mark, Excel does not read UTF-8.
  return `\ufeff${[header, ...records].map((record) => `${record.map(csvCell).join()}\r\n`).join('')}`;
}

const toJsonLines = (results: JobResult[], { rows }: Given) =>
  results.map(({ row, ...rest }) => `${JSON.stringify({ row, input: rows?.[row - 1], ...rest })}\n`).join('');

const WRITERS = new Map([
  ['.csv', toCsv],
  ['.jsonl', toJsonLines],
  ['.ndjson', toJsonLines],
]);

function isSameFile(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => statSync(path, { throwIfNoEntry: false, bigint: true }));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

/** Throws now for a path that could not take the results later. Only its owner can read the file. */
export function resultsFile(path: string, source?: string) {
  const cannot = (error: unknown, code = 'usage') => new CliError(code, `Cannot write ${path}: ${messageOf(error)}`);
  const format = WRITERS.get(extname(path).toLowerCase());
  if (!format) throw cannot('its name must end in .csv or .jsonl');
  try {
    accessSync(dirname(path), constants.W_OK);
    if (source && isSameFile(path, source)) throw new Error('it is the file of rows');
  } catch (error) {
    throw cannot(error);
  }
  return async (results: JobResult[], given: Given = {}): Promise<void> => {
    const draft = `${path}.${process.pid}.tmp`;
    try {
      await writeFile(draft, format(results, given), { mode: 0o600 });
      await rename(draft, path);
    } catch (error) {
      await rm(draft, { force: true });
      throw cannot(error, 'invalid_request');
    }
  };
}

export async function resultsOf({ jobs }: Client, id: string): Promise<JobResult[]> {
  const results: JobResult[] = [];
  for await (const result of paginate((cursor) => jobs.results(id, { cursor, limit: 500 }))) results.push(result);
  return results;
}
