// A thread that runs one rules file in QuickJS, compiled to WebAssembly. The script can call `host`, and nothing else.
import { parentPort, workerData } from 'node:worker_threads';
import { newQuickJSWASMModuleFromVariant } from 'quickjs-emscripten-core';
import { HOST } from './host.ts';
import type { IsolateJob } from './run.ts';

const { script, request, memoryBytes }: IsolateJob = workerData;

const quickJs = await newQuickJSWASMModuleFromVariant(import('@jitl/quickjs-ng-wasmfile-release-sync'));
const context = quickJs.newRuntime({ memoryLimitBytes: memoryBytes }).newContext();

const host = context.newObject();
for (const [name, call] of Object.entries<(...args: never[]) => unknown>({ ...HOST })) {
  // Values cross as JSON, in which a NUL or half a surrogate pair is kept.
  const bridged = context.newFunction(name, (args) =>
    context.newString(JSON.stringify(call(...(JSON.parse(context.getString(args)) as never[])))),
  );
  context.setProp(host, name, bridged);
}
context.setProp(context.global, 'bridge', host);
context.setProp(context.global, 'request', context.newString(request));

const evaluate = (code: string) => context.unwrapResult(context.evalCode(code, 'rules.js', { type: 'global' }));
evaluate(`var host = Object.fromEntries(Object.entries(bridge).map(([name, call]) =>
  [name, (...args) => JSON.parse(call(JSON.stringify(args)))]))`);
evaluate(script);
const result = evaluate(
  '{ const next = rules.start(request); let result; while (result === undefined) result = next(); result }',
);
parentPort?.postMessage(context.getString(result));
