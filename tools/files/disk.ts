// Reads and atomic writes, at locations that `locate` has checked.

import { hash, randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { chmod, link, mkdir, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ToolRefusal } from '../../core/types/tool.ts';
import { isHome, isPlainName, statIfThere } from './paths.ts';

export interface Content {
  bytes: Buffer;
  /** Permissions. Without them, the process's default. */
  mode?: number;
}

const PAGE_ENTRIES = 500;

export function versionOf(bytes: Buffer): string {
  return hash('sha256', bytes).slice(0, 16);
}

/** Null if there is no such file. */
export async function readContent(location: string, maxBytes: number): Promise<Content | null> {
  if (!(await statIfThere(location))) return null;
  // The flags matter if a link or a pipe has taken the file's place since it was located.
  const file = await open(location, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new ToolRefusal('That is not a file.');
    const bytes = await buffer(file.createReadStream({ end: maxBytes, autoClose: false }));
    if (bytes.length > maxBytes) throw new ToolRefusal(`The file is larger than the limit of ${maxBytes} bytes.`);
    return { bytes, mode: stats.mode & 0o777 };
  } finally {
    await file.close();
  }
}

/** One page of the files and folders that a session could use, by name. */
export async function listFolder(location: string, after: string) {
  const names = (await readdir(location, { withFileTypes: true }))
    .filter((entry) => entry.name > after && isPlainName(entry.name) && (entry.isFile() || entry.isDirectory()))
    .map(({ name }) => name)
    .sort();
  const page = names.slice(0, PAGE_ENTRIES);
  const entries = await Promise.all(page.map((name) => describe(join(location, name), name)));
  return { entries: entries.filter(Boolean), next: names.length > page.length ? page.at(-1) : undefined };
}

async function describe(location: string, name: string) {
  const stats = await statIfThere(location);
  if (stats?.isFile()) return { name, kind: 'file', bytes: stats.size, modified: stats.mtime.toISOString() };
  return stats && !(await isHome(location).catch(() => true)) ? { name, kind: 'folder' } : null;
}

/** Fails with `EEXIST` if the name is taken, even by another process a moment ago. */
export async function createFile(location: string, content: Content): Promise<void> {
  await mkdir(dirname(location), { recursive: true });
  await publish(location, content, link);
}

export function replaceFile(location: string, content: Content): Promise<void> {
  return publish(location, content, rename);
}

async function publish(location: string, { bytes, mode }: Content, place: typeof rename): Promise<void> {
  const draft = join(dirname(location), `.${randomUUID()}.draft`);
  try {
    await writeFile(draft, bytes, { flag: 'wx', mode, flush: true });
    if (mode !== undefined) await chmod(draft, mode);
    await place(draft, location);
  } finally {
    await rm(draft, { force: true });
  }
}
