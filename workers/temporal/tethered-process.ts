import { execFile, spawn } from 'node:child_process';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { BridleError } from '../../values/errors.ts';

export interface TetheredProcess {
  isRunning(): boolean;
  /** Ends the program with SIGKILL, and resolves once it is gone. */
  kill(): Promise<void>;
}

interface Launch {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  logFile: string;
  pidFile: string;
}

/** The shell becomes the program, and leaves beside it a watcher that kills them both when standard input closes. */
const TETHER = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) & exec "$@" 3<&- </dev/null';

const ORPHAN_EXIT_MS = 5_000;

/**
 * Runs a program that lives no longer than this process, however this process ends, and does not keep it alive.
 * The program has a process group of its own, so a Ctrl-C in the terminal leaves the order of shutdown to us.
 */
export function spawnTethered({ command, cwd, env, logFile, pidFile }: Launch): TetheredProcess {
  const log = openSync(logFile, 'w', 0o600);
  const child = spawn('/bin/sh', ['-c', TETHER, 'sh', ...command], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', log, log],
  });
  closeSync(log);
  if (child.pid) writeFileSync(pidFile, String(child.pid));

  let running = true;
  const ended = new Promise<void>((resolve) => {
    child.once('exit', () => resolve());
    child.once('error', (error) => {
      writeFileSync(logFile, error.message);
      resolve();
    });
  }).then(() => {
    running = false;
  });
  child.unref();
  (child.stdin as Socket | null)?.unref();

  return {
    isRunning: () => running,
    async kill() {
      child.ref();
      child.kill('SIGKILL');
      await ended;
    },
  };
}

/** Ends a program that outlived its watcher. Pids are reused, so it must also have `argument` on its command line. */
export async function killOrphan(pidFile: string, argument: string): Promise<void> {
  const pid = Number(await readFile(pidFile, 'utf8').catch(() => ''));
  const isOrphan = async () => `${await commandLine(pid)} `.includes(` ${argument} `);
  if (!(pid > 0 && (await isOrphan()))) return;

  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has just ended, or it is another user's: the wait below tells which.
  }
  const deadline = Date.now() + ORPHAN_EXIT_MS;
  while (await isOrphan()) {
    if (Date.now() > deadline) {
      throw new BridleError('setup_failed', `Process ${pid} (${argument}) is left from an earlier run. Stop it.`);
    }
    await sleep(10);
  }
}

/** Empty when there is no such process. Slim Linux images have no `ps`, and macOS has no /proc. */
export async function commandLine(pid: number): Promise<string> {
  try {
    if (process.platform === 'linux') return (await readFile(`/proc/${pid}/cmdline`, 'utf8')).replaceAll('\0', ' ');
    return (await promisify(execFile)('ps', ['-ww', '-o', 'args=', '-p', String(pid)])).stdout.trim();
  } catch {
    return '';
  }
}
