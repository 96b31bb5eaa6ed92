// From files to the requests that write them.
import { readFileSync } from 'node:fs';
import { extname, relative, sep } from 'node:path';
import { describeIssues } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { MEMORY_LIMITS, type NewMemories, type NewMemory, newMemory } from '../../core/memory.ts';
import type { Unchecked } from '../../core/table.ts';
import { decode, messageOf } from '../../core/text.ts';
import { CliError } from '../failure.ts';
import { readMarkdown } from './markdown.ts';
import { readCsv, readJsonLines } from './records.ts';

/** An item that has not been checked yet. */
export interface Found extends Unchecked {
  space?: string;
}

export interface Entry {
  space?: string;
  item: NewMemory;
}

const READERS = new Map<string, (text: string, file: { path: string; skip: string[] }) => Found[]>([
  ['.md', readMarkdown],
  ['.markdown', readMarkdown],
  ['.csv', readCsv],
  ['.tsv', readCsv],
  ['.jsonl', readJsonLines],
  ['.ndjson', readJsonLines],
]);

/** `skip` names the columns or keys to leave out. Any other that is unknown is an error, as it may be a mistyped `planes`. */
export function readMemoryFile(path: string, skip: string[] = []): Entry[] {
  try {
    const read = READERS.get(extname(path).toLowerCase());
    if (!read) throw new Error(`its name must end in one of ${[...READERS.keys()].join(', ')}`);
    const found = read(decode(readFileSync(path)), { path: relative('.', path).replaceAll(sep, '/'), skip });
    if (found.length === 0) throw new Error('it has no memories in it');
    return found.map(({ where, space, fields }) => {
      const { data: item, error } = newMemory.safeParse({ text: '', ...fields });
      if (error) throw new Error(`${where}: ${describeIssues(error.issues)}`);
      return { space, item };
    });
  } catch (error) {
    throw new CliError('invalid_request', `Cannot import ${path}: ${messageOf(error)}`);
  }
}

/** In order, each within the API's limits. */
export function batchesOf(entries: Entry[]): NewMemories[] {
  const batches: NewMemories[] = [];
  let bytes = 0;
  for (const { space, item } of entries) {
    const size = Buffer.byteLength(JSON.stringify(item));
    const last = batches.at(-1);
    const hasRoom = last && last.items.length < MEMORY_LIMITS.itemsPerWrite && bytes + size < LIMITS.requestBytes / 2;
    if (hasRoom && last.space === space) {
      last.items.push(item);
      bytes += size;
    } else {
      batches.push({ space, items: [item] });
      bytes = size;
    }
  }
  return batches;
}
