import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';

export async function scratchFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'bridle-setup-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export interface Holder {
  pid: number;
  nextLine(): Promise<string>;
  /** Signals the process group, as a terminal does. */
  signalGroup(signal: NodeJS.Signals): void;
  exited: Promise<unknown>;
}

/** Runs `holder.ts` in a process group of its own, until the test ends. */
export function startHolder(what: 'home' | 'server', home: string): Holder {
  const script = join(import.meta.dirname, 'holder.ts');
  const child: ChildProcess = spawn(process.execPath, ['--import', 'tsx', script, what, home], {
    detached: true,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  if (!child.pid || !child.stdout) throw new Error('the holder did not start');
  const { pid } = child;
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  onTestFinished(() => void child.kill('SIGKILL'));
  return {
    pid,
    nextLine: async () => (await lines.next()).value,
    signalGroup: (signal) => process.kill(-pid, signal),
    exited: once(child, 'exit'),
  };
}
