// A folder that lasts for one run of a guest, and the programs that run in it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import type { Readable } from 'node:stream';
import { type Confinement, GuestError, type GuestSetup } from '../contract.ts';
import { confine, noSandbox } from './sandbox.ts';

const OUTPUT_CHARS = 16_000_000;
const ERROR_CHARS = 1500;
/** How long a program's output is still read after it has ended. */
const DRAIN_MS = 250;

/** The shell becomes the program. If this process dies, a watcher beside it ends their group and removes the folder. */
const TETHER =
  'folder=$1; shift; (read -r _ <&3; kill -s KILL $$; rm -rf -- "$folder"; kill -s KILL 0) >/dev/null 2>&1 4<&- 5<&- & exec "$@" 3<&-';

/** Removes the folder if this process dies while no program runs there. */
function tetherFolder(folder: string): ChildProcess {
  const watcher = spawn('/bin/sh', ['-c', 'read -r _; rm -rf -- "$1"', 'sh', folder], {
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.unref();
  return watcher;
}

export interface Workspace {
  readonly folder: string;
  /** Throws if `name` leads out of the folder, or through anything but folders and regular files. */
  pathOf(name: string): string;
  write(name: string, content: string | Uint8Array): Promise<void>;
  /**
   * Runs a program to its end, in the folder, which is also its home, and confined unless the guest is trusted. Of this
   * process's environment it has only `PATH`. Gives what it printed, or rejects with the end of its errors. Whatever it
   * has started dies with it.
   */
  run(command: string[], env?: Record<string, string>): Promise<string>;
  /** Kills what is running, and removes the folder. */
  close(): Promise<void>;
}

/** A link that a guest has left would be followed with the worker's rights, and reading a pipe would never end. */
function isPlain(path: string, folder: string): boolean {
  if (path === folder) return true;
  if (!isPlain(dirname(path), folder)) return false;
  const found = lstatSync(path, { throwIfNoEntry: false });
  return !found || found.isFile() || found.isDirectory();
}

/** `ports` are those of the loopback that its programs may reach. */
export async function openWorkspace(confinement: Confinement, ports: number[] = []): Promise<Workspace> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'bridle-guest-')));
  const watcher = tetherFolder(folder);
  await once(watcher, 'spawn');
  const temporary = join(folder, 'tmp');
  await mkdir(temporary);
  const running = new Map<() => void, Promise<unknown>>();
  let isClosed = false;

  function requireOpen(): void {
    if (isClosed) throw new GuestError('interrupted', 'The workspace has been closed.');
  }

  function pathOf(name: string): string {
    const path = resolve(folder, name);
    requireOpen();
    if (!path.startsWith(folder + sep)) throw new GuestError('unusable', `"${name}" is not in the workspace.`);
    if (!isPlain(path, folder)) throw new GuestError('unusable', `"${name}" leads to a link or a special file.`);
    return path;
  }

  async function run(command: string[], given: Record<string, string> = {}): Promise<string> {
    const own = { PATH: process.env.PATH, HOME: folder, TMPDIR: pathOf(temporary), LANG: 'C.UTF-8' };
    const env = { ...own, AWS_EC2_METADATA_DISABLED: 'true', DO_NOT_TRACK: '1', ...given };
    const sandbox = confinement.trusted ? undefined : await confine(command, env, { ...confinement, folder, ports });
    requireOpen();
    const child = spawn('/bin/sh', ['-c', TETHER, 'sh', folder, ...(sandbox?.command ?? command)], {
      // What runs outside the sandbox must find no program or library in the workspace.
      ...(sandbox ? { cwd: '/', env: { PATH: process.env.PATH } } : { cwd: folder, env }),
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe', ...(sandbox ? (['ipc', 'pipe'] as const) : [])],
    });
    const [stdout, stderr] = [child.stdout, child.stderr] as [Readable, Readable];
    const killGroup = () => {
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL');
      } catch {
        // The group is already gone.
      }
    };
    // A descendant that has left the group may hold these open.
    const closePipes = () => {
      for (const pipe of child.stdio) pipe?.destroy();
    };
    const abandon = () => {
      killGroup();
      closePipes();
    };
    let [output, errors] = ['', ''];
    stdout.setEncoding('utf8').on('data', (chunk) => {
      output += chunk;
      if (output.length > OUTPUT_CHARS) abandon();
    });
    stderr.setEncoding('utf8').on('data', (chunk) => {
      errors = (errors + chunk).slice(-ERROR_CHARS);
    });
    child.once('exit', () => {
      killGroup();
      // An immediate comes after waiting output has been read, however late the timer is.
      setTimeout(() => setImmediate(closePipes), DRAIN_MS).unref();
    });
    // A child's own 'close' never comes once its channel has been disconnected from this side.
    const drained = [stdout, stderr].map((pipe) => new Promise((resolve) => pipe.once('close', resolve)));
    const closed = Promise.all([once(child, 'exit'), ...drained]).finally(() => running.delete(abandon));
    running.set(abandon, closed);
    sandbox?.attach(child);
    const [[status, signal]] = await closed;
    if (output.length > OUTPUT_CHARS) throw new GuestError('unusable', `It printed over ${OUTPUT_CHARS} characters.`);
    if (sandbox && !signal && !sandbox.hasStarted()) throw noSandbox(errors.trim());
    if (status === 0) return output;
    const detail = `${command[0]} ended with ${signal ?? `status ${status}`}: ${errors.trim() || output.slice(-ERROR_CHARS)}`;
    // The shell's statuses for a program that cannot be run or found.
    throw new GuestError(status === 126 || status === 127 ? 'unusable' : 'crashed', detail);
  }

  return {
    folder,
    pathOf,
    run,
    async write(name, content) {
      await mkdir(dirname(pathOf(name)), { recursive: true });
      await writeFile(pathOf(name), content, { mode: 0o600 });
    },
    async close() {
      isClosed = true;
      for (const abandon of running.keys()) abandon();
      await Promise.allSettled(running.values());
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
      watcher.kill();
    },
  };
}

/** Gives what `prepare` makes, which then owns the workspace. If it fails, the workspace is closed. */
export async function inWorkspace<Made>(
  { confinement, bridge, model }: GuestSetup,
  prepare: (workspace: Workspace) => Promise<Made>,
): Promise<Made> {
  const ports = [bridge, model].map(({ url }) => Number(new URL(url).port));
  const workspace = await openWorkspace(confinement, ports);
  try {
    return await prepare(workspace);
  } catch (error) {
    await workspace.close();
    throw error;
  }
}

const CHECK_TIMEOUT_MS = 60_000;

/** What a short command prints, such as a version. */
export async function outputOf(
  confinement: Confinement,
  command: string[],
  env?: Record<string, string>,
): Promise<string> {
  const workspace = await openWorkspace(confinement);
  const timer = setTimeout(workspace.close, CHECK_TIMEOUT_MS);
  try {
    return (await workspace.run(command, env)).trim();
  } finally {
    clearTimeout(timer);
    await workspace.close();
  }
}

/** A name is looked for in `PATH`. A path is taken from this process's folder, and not from the guest's. */
export const programOf = (given: string) => (given.includes('/') ? resolve(given) : given);
