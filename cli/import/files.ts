// From files to the requests that write them.
import { readFileSync } from 'node:fs';
import { extname, relative, sep } from 'node:path';
import { MEMORY_LIMITS, type NewMemories, type NewMemory, newMemory } from '../../resources/memory.ts';
import { decode } from '../../values/decode.ts';
import { describeIssues } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import type { Unchecked } from '../../values/table.ts';
import { messageOf } from '../../values/text.ts';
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

/** The file that is being read. */
export interface Source {
  path: string;
  /** The columns or keys to leave out without a warning. */
  skip: string[];
  /** Warns about anything else that is left out. */
  note(text: string): void;
}

const READERS = new Map<string, (text: string, source: Source) => Found[]>([
  ['.md', readMarkdown],
  ['.markdown', readMarkdown],
  ['.csv', readCsv],
  ['.tsv', readCsv],
  ['.txt', readCsv],
  ['.jsonl', readJsonLines],
  ['.ndjson', readJsonLines],
]);

/** `space` overrides the files' own. `notes` say what the files have that the entries lack. */
export function readMemoryFiles(paths: string[], { space, skip = [] }: { space?: string; skip?: string[] } = {}) {
  const entries: Entry[] = [];
  const notes = new Set<string>();
  const byRef = new Map<string, { text: string; place: string }>();

  /** The later of the two would supersede the earlier as it is written. */
  function refuseSecondText(
    { space = 'default', item: { ref, subjectId, actorId, text } }: Entry,
    path: string,
    where: string,
  ) {
    if (ref === undefined) return;
    const key = JSON.stringify([space, subjectId, actorId, ref]);
    const first = byRef.get(key);
    if (!first) byRef.set(key, { text, place: `${path}, ${where}` });
    else if (first.text !== text)
      throw new Error(`${where}: the ref "${ref}" has other text in ${first.place}. Give each its own ref`);
  }

  for (const path of paths) {
    try {
      const read = READERS.get(extname(path).toLowerCase());
      if (!read) throw new Error(`its name must end in one of ${[...READERS.keys()].join(', ')}`);
      const note = (text: string) => notes.add(`${path}: ${text}`);
      const found = read(decode(readFileSync(path)), { path: relative('.', path).replaceAll(sep, '/'), skip, note });
      if (found.length === 0) throw new Error('it has no memories in it');
      for (const { where, fields, space: own } of found) {
        const { data: item, error } = newMemory.safeParse({ text: '', ...fields });
        if (error) throw new Error(`${where}: ${describeIssues(error.issues)}`);
        const entry = { space: space ?? own, item };
        refuseSecondText(entry, path, where);
        entries.push(entry);
      }
    } catch (error) {
      throw new CliError('invalid_request', `Cannot import ${path}: ${messageOf(error)}`);
    }
  }
  return { entries, notes: [...notes] };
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
