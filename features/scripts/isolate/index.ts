// A worker's side of its isolates. They share one thread, so that no script holds up the worker's other sessions.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { type Progress, progress, type Request, type Response, type Setup, type Stretch } from './protocol.ts';

/** The script cannot go on, by its own doing. */
export class ScriptCrash extends Error {}
export class ScriptTimeout extends ScriptCrash {}
/** The isolate went with its thread. The script can be run again up to where it was. */
export class IsolateLost extends Error {}

export interface Isolate {
  run(stretch: Stretch, timeoutMs: number): Promise<Progress & { bytes: number; durationMs: number }>;
  close(): void;
}

/** For the request to reach the thread, and the answer to come back, on a busy machine. */
const TRANSIT_MS = 1000;

let thread: Promise<Worker> | undefined;
let queue: Promise<unknown> = Promise.resolve();
let opened = 0;

async function startThread(): Promise<Worker> {
  const path = createRequire(import.meta.url).resolve('#script-thread');
  const worker = new Worker(path, { execArgv: [], env: {}, resourceLimits: { stackSizeMb: 16 } });
  await once(worker, 'message');
  return worker;
}

/** Only ending the thread stops every runaway script, a regular expression too. */
async function exchange(request: Request, timeoutMs: number): Promise<Response> {
  thread ??= startThread();
  const worker = await thread.catch((error) => {
    thread = undefined;
    throw error;
  });
  const signal = AbortSignal.timeout(Math.max(timeoutMs, 0) + TRANSIT_MS);
  try {
    worker.ref();
    worker.postMessage(request);
    return (await once(worker, 'message', { signal }))[0];
  } catch (error) {
    thread = undefined;
    await worker.terminate();
    throw signal.aborted ? new ScriptTimeout() : error;
  } finally {
    worker.unref();
  }
}

export function openIsolate(setup: Setup): Isolate {
  const id = ++opened;
  let unsent: Setup | undefined = setup;
  return {
    async run(stretch, timeoutMs) {
      const request = { id, setup: unsent, stretch };
      unsent = undefined;
      // One at a time, so that a script's timeout counts only its own time.
      const answered = queue.then(() => exchange(request, timeoutMs));
      queue = answered.catch(() => {});
      const response = await answered;
      if ('isLost' in response) throw new IsolateLost();
      if ('crash' in response) throw new ScriptCrash(response.crash);
      const { data } = progress.safeParse(response.progress.startsWith('{') && JSON.parse(response.progress));
      if (!data || data.calls.length > stretch.take)
        throw new ScriptCrash('It changed the built-ins that carry its calls.');
      return { ...data, bytes: response.bytes, durationMs: response.durationMs };
    },
    close() {
      thread?.then((worker) => worker.postMessage({ id } satisfies Request)).catch(() => {});
    },
  };
}
