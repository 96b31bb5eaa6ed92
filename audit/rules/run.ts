// Runs a rules file: this build's own in this thread, and any other in an isolate.
import { createRequire } from 'node:module';
import { setImmediate as nextTask } from 'node:timers/promises';
import { compileFunction, runInNewContext } from 'node:vm';
import { Worker } from 'node:worker_threads';
import { gunzipSync } from 'node:zlib';
import { z } from 'zod';
import type { SessionEvent } from '../../core/events/index.ts';
import { difference } from '../../resources/replays.ts';
import type { RulesFile } from '../../store/rules.ts';
import { sha256 } from '../../values/digest.ts';
import { isJsonObject } from '../../values/json.ts';
import type { RerunRequest, Rules } from './contract.ts';
import { HOST } from './host.ts';
import { ownRules } from './own.ts';
import type { Rerun } from './rerun.ts';

const MAX_SCRIPT_BYTES = 32 * 1024 * 1024;

/** Undefined unless the script is the one that `id` names. */
export function scriptOfRules({ id, packed }: RulesFile): string | undefined {
  try {
    const script = gunzipSync(Buffer.from(packed, 'base64'), { maxOutputLength: MAX_SCRIPT_BYTES }).toString();
    return sha256(script) === id ? script : undefined;
  } catch {
    return undefined;
  }
}

let own: Rules | undefined;

/** Node's globals are hidden, as in the isolate, so that rules which use one fail now and not in a later release. */
function loadOwnRules(): Rules {
  const standard: string[] = runInNewContext('Object.getOwnPropertyNames(globalThis)');
  const hidden = Object.getOwnPropertyNames(globalThis).filter(
    (name) => /^\w+$/.test(name) && !standard.includes(name),
  );
  return compileFunction(`${scriptOfRules(ownRules())};return rules`, [...new Set(['host', ...hidden])])(HOST);
}

export async function runOwnRules(request: RerunRequest): Promise<Rerun> {
  own ??= loadOwnRules();
  for (const next = own.start(JSON.stringify(request)); ; await nextTask()) {
    const result = next();
    if (result !== undefined) return JSON.parse(result);
  }
}

export interface IsolateJob {
  script: string;
  request: string;
  memoryBytes: number;
}

/** Both limits grow with the record, and are many times what correct rules need for it. */
const limitsFor = (chars: number) => ({
  timeMs: 20_000 + chars / 50,
  memoryBytes: Math.min(256 * 1024 * 1024 + 40 * chars, 2000 * 1024 * 1024),
});

/** Rejects if the script throws, or passes a limit. It comes from a record, so it is not trusted. */
export function runInIsolate(script: string, asked: RerunRequest, limits: { timeMs?: number } = {}): Promise<Rerun> {
  const request = JSON.stringify(asked);
  const { timeMs, memoryBytes } = { ...limitsFor(request.length), ...limits };
  const workerData: IsolateJob = { script, request, memoryBytes };
  const worker = new Worker(createRequire(import.meta.url).resolve('#rules-isolate'), { workerData, execArgv: [] });
  let timer: NodeJS.Timeout;
  return new Promise<string>((resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`they had not ended after ${Math.round(timeMs / 1000)} s`)), timeMs);
    worker.once('message', resolve).once('error', reject);
  })
    .then((result) => rerunResult.parse(JSON.parse(result)))
    .finally(() => {
      clearTimeout(timer);
      return worker.terminate();
    });
}

/** The isolate's result may name no `cause`: only this release decides what explains a difference. */
const rerunResult = z.object({
  diff: z.array(difference.extend({ cause: z.null() })),
  newEvents: z.array(z.custom<SessionEvent>(isJsonObject)),
  note: z.string().optional(),
});
