// Runs one job on a thread, so that the main thread is free to watch the memory: V8's own limit covers neither buffers
// nor native code.
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import type { Job, JobAnswer } from './jobs.ts';

const WATCH_EVERY_MS = 10;
const DETAIL_CHARS = 200;

function damaged(error: unknown): JobAnswer {
  const detail = (error instanceof Error ? error.message : String(error)).slice(0, DETAIL_CHARS);
  return { code: 'unreadable_file', message: `The file is damaged: ${detail}` };
}

function supervise(job: Job): void {
  const end = () => process.kill(process.pid, 'SIGKILL');
  const answer = (message: JobAnswer) => process.send?.(message, end);
  process.once('disconnect', end);
  new Worker(new URL(import.meta.url), { workerData: job })
    .once('message', answer)
    .once('error', (error) => answer(damaged(error)));
  setInterval(() => {
    if (process.memoryUsage.rss() <= job.memoryBytes) return;
    answer({
      code: 'too_large',
      message: `The file takes more than ${job.memoryBytes / 2 ** 20} MB of memory to read`,
    });
  }, WATCH_EVERY_MS);
}

async function work({ name, input }: Job): Promise<JobAnswer> {
  const [{ readers }, { BridleError }] = await Promise.all([
    import('./readers.ts'),
    import('../../../values/errors.ts'),
  ]);
  try {
    return { result: await readers[name](input as never) };
  } catch (error) {
    return error instanceof BridleError ? { code: error.code, message: error.message } : damaged(error);
  }
}

if (isMainThread) process.once('message', (job) => supervise(job as Job));
else parentPort?.postMessage(await work(workerData));
