import { type FileHandle, mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { heldLocks } from '../../config/homes.ts';
import { HOME_MARKER } from '../../tools/files/paths.ts';
import { BridleError } from '../../values/errors.ts';

export interface Home {
  /** Absolute. */
  path: string;
  release(): Promise<void>;
}

/** How long a process that has just taken the lock may need to replace the previous holder's pid. */
const PID_SETTLE_MS = 50;

/**
 * Creates the folder that holds a local stack's state, and locks it. The operating system releases the lock when the
 * process ends, so it is never stale: the pid on file is only for the error message.
 */
export async function claimHome(folder: string): Promise<Home> {
  const path = resolve(folder);
  const pidFile = join(path, 'pid');
  const lock = await openLockFile(path);
  try {
    if (!tryLock(lock.fd)) throw await inUse(path, pidFile);
    await writeFile(pidFile, String(process.pid));
    await writeFile(join(path, HOME_MARKER), '');
    await writeFile(join(path, '.gitignore'), '*\n', { flag: 'wx' }).catch(keepExisting);
  } catch (error) {
    await lock.close();
    throw error;
  }
  heldLocks.set(lock, path);
  return {
    path,
    async release() {
      if (heldLocks.delete(lock)) await lock.close();
    },
  };
}

async function openLockFile(path: string): Promise<FileHandle> {
  try {
    await mkdir(path, { recursive: true, mode: 0o700 });
    return await open(join(path, 'lock'), 'a', 0o600);
  } catch (error) {
    throw new BridleError(
      'setup_failed',
      `Cannot use ${path} as Bridle's home (${(error as Error).message}). Set BRIDLE_HOME to a folder you can write to.`,
    );
  }
}

async function inUse(path: string, pidFile: string): Promise<BridleError> {
  await sleep(PID_SETTLE_MS);
  const pid = await readFile(pidFile, 'utf8').catch(() => '');
  return new BridleError(
    'setup_failed',
    `${path} is in use by another Bridle (pid ${pid || 'unknown'}). Stop it, or set BRIDLE_HOME to another folder.`,
  );
}

function keepExisting(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EEXIST') throw error;
}
