// The thread that runs a worker's scripts, each in a QuickJS of its own, compiled to WebAssembly. A script is given no
// function of the host's, so it can do no I/O.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { parentPort } from 'node:worker_threads';
import variant from '@jitl/quickjs-ng-wasmfile-release-sync';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSSyncVariant } from 'quickjs-emscripten-core';
import { LIMITS } from '../../../values/limits.ts';
import { messageOf } from '../../../values/text.ts';
import type { Request, Response, Setup, Stretch } from './protocol.ts';
import { runtime } from './runtime.ts';

declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<never>;
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
};

const PAGES_PER_MB = 16;
const INITIAL_MB = 16;
/** Well under the thread's own stack, so that deep recursion is an error in the script. */
const STACK_BYTES = 512 * 1024;

// QuickJS takes its time zone from here. A script must run alike on every worker, so it is always in UTC.
Date.prototype.getTimezoneOffset = () => 0;

const wasmPath = createRequire(import.meta.url).resolve('@jitl/quickjs-ng-wasmfile-release-sync/wasm');
const wasmModule = await WebAssembly.compile(await readFile(wasmPath));

async function open(setup: Setup) {
  const wasmMemory = new WebAssembly.Memory({
    initial: INITIAL_MB * PAGES_PER_MB,
    maximum: setup.memoryMb * PAGES_PER_MB,
  });
  const own = newVariant(variant as unknown as QuickJSSyncVariant, { wasmModule, wasmMemory: wasmMemory as never });
  const engine = (await newQuickJSWASMModuleFromVariant(own)).newRuntime({ maxStackSizeBytes: STACK_BYTES });
  const context = engine.newContext();
  const evaluate = (code: string, name: string) =>
    context.unwrapResult(context.evalCode(code, name, { type: 'global' }));
  const { source, ...given } = setup;
  const start = evaluate(
    `(script) => (${runtime})(${JSON.stringify(given)}, ${LIMITS.scriptOutputChars}, script)`,
    'runtime.js',
  );
  const api = context.unwrapResult(context.callFunction(start, context.undefined, evaluate(source, 'script.js')));

  return (stretch: Stretch): Response => {
    const startedAt = performance.now();
    context
      .newString(JSON.stringify(stretch))
      .consume((json) => context.unwrapResult(context.callMethod(api, 'give', [json])).dispose());
    context.unwrapResult(engine.executePendingJobs());
    const taken = context.newNumber(stretch.take).consume((most) => context.callMethod(api, 'take', [most]));
    const progress = context.unwrapResult(taken).consume(context.getString.bind(context));
    return { progress, bytes: wasmMemory.buffer.byteLength, durationMs: performance.now() - startedAt };
  };
}

/** An isolate is a whole WebAssembly instance, so forgetting it frees all that it holds. */
const isolates = new Map<number, Awaited<ReturnType<typeof open>>>();

parentPort?.on('message', async (request: Request) => {
  if (!request.stretch) return void isolates.delete(request.id);
  try {
    if (request.setup) isolates.set(request.id, await open(request.setup));
    parentPort?.postMessage(isolates.get(request.id)?.(request.stretch) ?? { isLost: true });
  } catch (error) {
    isolates.delete(request.id);
    parentPort?.postMessage({ crash: messageOf(error) });
  }
});
parentPort?.postMessage('ready');
