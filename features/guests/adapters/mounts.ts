// What a confined program can read: the system's programs and libraries, its own installation, and what the config adds.
import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { access, constants, open, stat } from 'node:fs/promises';
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { GuestError } from '../contract.ts';

/** Not all of `/usr`, which may hold projects and data, nor of `/etc`, which holds keys. */
const SYSTEM = [
  ...['/', '/usr', '/usr/local'].flatMap((root) =>
    ['bin', 'sbin', 'lib', 'lib32', 'lib64', 'libexec', 'share'].map((name) => join(root, name)),
  ),
  ...['alternatives', 'group', 'hosts', 'ld.so.cache', 'localtime', 'nsswitch.conf', 'passwd'].map((name) =>
    join('/etc', name),
  ),
];

const isWithin = (path: string, folder: string) => join(path, sep).startsWith(join(folder, sep));

/** Where a shell would find `name`. A relative path, or entry of `PATH`, would lead into the workspace. */
export async function findProgram(name: string, path = ''): Promise<string | undefined> {
  const candidates = name.includes('/') ? [name] : path.split(delimiter).map((folder) => join(folder, name));
  for (const file of candidates.filter(isAbsolute)) {
    const found = await access(file, constants.X_OK).then(
      () => stat(file),
      () => undefined,
    );
    if (found?.isFile()) return file;
  }
  return undefined;
}

/** The links that are followed on the way to `path`, which must exist. */
function linksTo(path: string): string[] {
  if (path === dirname(path)) return [];
  const here = join(realpathSync(dirname(path)), basename(path));
  const onward = lstatSync(here).isSymbolicLink() ? [here, ...linksTo(resolve(dirname(here), readlinkSync(here)))] : [];
  return [...linksTo(dirname(path)), ...onward];
}

/** The programs that a script's `#!` line names: its interpreter, or `env` and the one that it starts. */
async function interpretersOf(file: string): Promise<string[]> {
  const handle = await open(file).catch(() => undefined);
  const head = await handle?.read(Buffer.alloc(256)).finally(() => handle.close());
  const [first, ...rest] = /^#!\s*(.+)/.exec(head?.buffer.toString() ?? '')?.[1]?.split(/\s+/) ?? [];
  if (!first) return [];
  return [first, ...(basename(first) === 'env' ? rest.filter((word) => /^\w[^=]*$/.test(word)).slice(0, 1) : [])];
}

/** Never simply the folder that a program is in, which could be a project or a user's home. */
function installationOf(file: string): string[] {
  const real = realpathSync(file);
  const packages = /^.*?\/node_modules(?=\/)/.exec(real) ?? [];
  const library = /\/bin\/(node|python[\d.]*)$/.test(real) ? [resolve(real, '../../lib')] : [];
  const venv = resolve(file, '../../pyvenv.cfg');
  if (!existsSync(venv)) return [file, ...packages, ...library];
  const base = /^home = (.+)$/m.exec(readFileSync(venv, 'utf8'))?.[1];
  return [file, ...packages, ...library, dirname(venv), ...(base ? [resolve(base, '../lib')] : [])];
}

/** What `name` needs to run. Nothing is taken from the workspace, or a guest could choose what it is shown next. */
export async function needsOf(name: string, path: string | undefined, workspace: string): Promise<string[]> {
  async function find(each: string): Promise<string[]> {
    const file = await findProgram(each, path);
    if (!file) return [];
    return [...linksTo(file), realpathSync(file)].some((step) => isWithin(step, workspace)) ? [] : [file];
  }
  const [program] = await find(name);
  if (!program) return [];
  const interpreters = await Promise.all((await interpretersOf(program)).map(find));
  return [program, ...interpreters.flat()].flatMap(installationOf);
}

/** Bubblewrap's arguments to show `readable` where it is. A hidden folder inside one of those is covered. */
export function mountsOf(readable: string[], hidden: string[]): string[] {
  const present = [...SYSTEM, ...readable].filter(existsSync);
  const shown = new Set(present.map((path) => realpathSync(path)));
  const covered = new Set(hidden.filter(existsSync).map((path) => realpathSync(path)));
  const clash = [...covered].find((path) => shown.has(path));
  if (clash) {
    throw new GuestError(
      'unusable',
      `A guest may not read all of ${clash}, which is the worker's own. Give its files a folder of their own.`,
    );
  }
  const links = new Set(present.flatMap(linksTo));
  const mounted: string[] = [];
  // In this order a folder comes before all that is in it.
  return [...shown, ...covered, ...links].sort().flatMap((path) => {
    const isVisible = shown.has(mounted.findLast((folder) => isWithin(path, folder)) ?? '');
    if (isVisible !== covered.has(path)) return [];
    if (links.has(path)) return ['--symlink', readlinkSync(path), path];
    mounted.push(path);
    return isVisible ? ['--tmpfs', path] : ['--ro-bind', path, path];
  });
}
