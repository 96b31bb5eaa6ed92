// Files are parsed in a process of their own, which is killed at its limits of time and memory. So no file can block
// or exhaust the process that serves sessions.
import { fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { BridleError, type ErrorCode } from '../../../values/errors.ts';
import type { readers } from './readers.ts';

type Readers = typeof readers;
type JobName = keyof Readers;

export interface Job {
  name: JobName;
  input: unknown;
  memoryBytes: number;
}
export type JobAnswer = { result: unknown } | { code: ErrorCode; message: string };

const MB = 1024 * 1024;
const BOUNDS: Record<JobName, { timeoutMs: number; memoryBytes: number }> = {
  inspect: { timeoutMs: 30_000, memoryBytes: 600 * MB },
  email: { timeoutMs: 30_000, memoryBytes: 600 * MB },
  exif: { timeoutMs: 30_000, memoryBytes: 600 * MB },
  preview: { timeoutMs: 30_000, memoryBytes: 600 * MB },
  page: { timeoutMs: 30_000, memoryBytes: 600 * MB },
  text: { timeoutMs: 300_000, memoryBytes: 1200 * MB },
};

/** At most `size` at once, and `waiting` more in line. */
function lane(size: number, waiting: number) {
  const line: (() => void)[] = [];
  let running = 0;
  return async <Result>(work: () => Promise<Result>): Promise<Result> => {
    if (line.length >= waiting)
      throw new BridleError('unavailable', 'Too many files are being read. Try again shortly');
    if (running < size) running += 1;
    else await new Promise<void>((go) => line.push(go));
    try {
      return await work();
    } finally {
      const next = line.shift();
      if (next) next();
      else running -= 1;
    }
  };
}

/** OCR takes minutes, and must not hold up an upload. */
const LANES = { quick: lane(2, 32), slow: lane(2, 8) };

/** Rejects with a `BridleError` that says why the file is refused, or with the signal's reason. */
export function runJob<Name extends JobName>(name: Name, input: Parameters<Readers[Name]>[0], signal?: AbortSignal) {
  const run = LANES[name === 'text' ? 'slow' : 'quick'];
  return run(() => inProcess(name, input, signal)) as Promise<Awaited<ReturnType<Readers[Name]>>>;
}

async function inProcess(name: JobName, input: unknown, signal?: AbortSignal): Promise<unknown> {
  signal?.throwIfAborted();
  const { timeoutMs, memoryBytes } = BOUNDS[name];
  const child = fork(createRequire(import.meta.url).resolve('#media-reader'), {
    // It gets none of this process's secrets, and its libraries' chatter may quote the file.
    env: {},
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
    killSignal: 'SIGKILL',
    signal,
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    const answer = await new Promise<JobAnswer>((resolve, reject) => {
      const slow = { code: 'too_large', message: `The file takes more than ${timeoutMs / 1000} s to read` } as const;
      timer = setTimeout(resolve, timeoutMs, slow);
      child.once('message', (message) => resolve(message as JobAnswer)).on('error', reject);
      child.once('close', () => resolve({ code: 'unreadable_file', message: 'The file made its reader fail' }));
      child.send({ name, input, memoryBytes } satisfies Job);
    });
    if ('result' in answer) return answer.result;
    throw new BridleError(answer.code, answer.message);
  } finally {
    clearTimeout(timer);
    child.kill('SIGKILL');
  }
}
