// Which paths a session may use, and where they are on disk.

import type { Stats } from 'node:fs';
import { lstat, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { DEFAULT_TENANT } from '../../core/types/identity.ts';
import type { ToolContext } from '../../core/types/tool.ts';
import { ToolRefusal } from '../../core/types/tool.ts';
import { sha256 } from '../../values/digest.ts';

/** A file that every Bridle home has, so that a home is known under any name, and whichever process it belongs to. */
export const HOME_MARKER = '.bridle-home';

export interface Area {
  /** Absolute. */
  root: string;
  scope?: 'tenant' | 'subject' | 'shared';
}

/** A name with a leading dot is refused: `..`, but also `.env`, `.git` and our own unfinished files. */
export function isPlainName(name: string): boolean {
  return /^[^.\\\p{Cc}][^\\\p{Cc}]*$/u.test(name);
}

const EXPECTED = "expected a relative path such as 'notes/today.md', with no name that starts with a dot";
const isPlainPath = (path: string) => path.split('/').every(isPlainName);

/** Each path has one spelling, so that a policy on it cannot be dodged with `a//b` or `./a`. */
const tidyPath = z
  .string()
  .max(1000)
  .overwrite((path) => path.replace(/^\.(\/|$)|\/$/g, ''));

export const filePath = tidyPath.refine(isPlainPath, EXPECTED);
export const folderPath = tidyPath.refine((path) => path === '' || isPlainPath(path), EXPECTED);

/** Different ids get different folders, also on a file system that ignores case. */
function folderName(id: string): string {
  return /^[a-z0-9][a-z0-9_-]{0,63}$/.test(id) ? id : `~${sha256(id)}`;
}

function ownFolders({ scope }: Area, { tenant, subject }: ToolContext): string[] {
  if (scope === 'tenant') return [folderName(tenant)];
  if (scope === 'subject') {
    if (!subject) throw new ToolRefusal('Each subject has its own files, and this session has no subject.');
    return [folderName(tenant), folderName(subject.id)];
  }
  if (scope === 'shared' || tenant === DEFAULT_TENANT) return [];
  throw new ToolRefusal("These files are the default tenant's. The config gives other tenants files with `scope`.");
}

export async function statIfThere(location: string): Promise<Stats | null> {
  try {
    return await lstat(location);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return null;
    throw error;
  }
}

export async function isHome(folder: string): Promise<boolean> {
  return (await statIfThere(join(folder, HOME_MARKER))) !== null;
}

/** Where a path is, or would be. Every part of it that exists is a real folder or a regular file, outside any home. */
export async function locate(area: Area, path: string, context: ToolContext): Promise<string> {
  if (path !== '' && !isPlainPath(path)) throw new ToolRefusal(`path: ${EXPECTED}`);
  const names = [...ownFolders(area, context), ...path.split('/').filter(Boolean)];
  const root = await realRoot(area);
  let location = root;
  for (const name of names) {
    location = join(location, name);
    const stats = await statIfThere(location);
    if (!stats) break;
    const isUsable = stats.isDirectory() ? !(await isHome(location)) : stats.isFile();
    if (!isUsable) throw new ToolRefusal(`"${path}" leads through a link, a special file or a protected folder.`);
  }
  return join(root, ...names);
}

async function realRoot(area: Area): Promise<string> {
  const root = await realpath(area.root).catch(() => {
    throw new ToolRefusal('The root folder in the config does not exist, or cannot be read.');
  });
  for (let folder = root; ; folder = dirname(folder)) {
    if (await isHome(folder)) throw new ToolRefusal("The root folder in the config lies within Bridle's home.");
    if (folder === dirname(folder)) return root;
  }
}
