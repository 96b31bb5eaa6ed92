// What the Model Proxy and the Tool Bridge add to a direct call. The two kinds of call take turns.
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ClientOptions, createClient } from '../../client/index.ts';
import type { GuestEndpoint, GuestSetup } from '../../features/guests/contract.ts';
import { startChild, withoutOwnSettings } from '../child.ts';
import { chooseDatabase } from '../database.ts';
import { median, progress, type Row } from '../report.ts';
import { prose } from './prose.mjs';

const SIZES = { '1 kB': 1000, '100 kB': 100_000, '1 MB': 1_000_000 };
const MESSAGE_CHARS = 4000;
const CALLS = 11;
const WARM_UPS = 2;
/** Lets the end of one run stay out of the next measurement. */
const SETTLE_MS = 100;

type Timing = Awaited<ReturnType<typeof compare>>;
type Endpoints = Pick<GuestSetup, 'bridge' | 'model'>;

/** Milliseconds until the whole answer has come, which must hold `expected`. */
async function timed({ url, token }: GuestEndpoint, body: string, expected: string): Promise<number> {
  const accept = 'application/json, text/event-stream';
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', accept };
  const started = performance.now();
  const answer = await new Promise<string>((resolve, reject) =>
    request(url, { method: 'POST', headers }, (response) => resolve(text(response)))
      .on('error', reject)
      .end(body),
  );
  if (!answer.includes(expected)) throw new Error(`${url} answered: ${answer.slice(0, 500)}`);
  return performance.now() - started;
}

async function compare(
  direct: string,
  through: GuestEndpoint,
  calls: number,
  next: (call: number) => [body: string, expected: string],
) {
  const [plain, added]: [number[], number[]] = [[], []];
  for (let call = 0; call < calls; call++) {
    const [body, expected] = next(call);
    const baseline = await timed({ url: direct, token: '' }, body, expected);
    plain.push(baseline);
    added.push((await timed(through, body, expected)) - baseline);
  }
  return { direct: median(plain), first: added[0] ?? Number.NaN, later: median(added.slice(1)) };
}

/** The first request is all new. Each later one repeats it, and adds a short exchange. */
function modelCalls(upstream: string, { model }: Endpoints, chars: number, calls: number) {
  const messages = Array.from({ length: Math.ceil(chars / MESSAGE_CHARS) }, (_, page) => ({
    role: 'user',
    content: prose(page, Math.min(chars, MESSAGE_CHARS)),
  }));
  const settings = { model: model.name, max_tokens: 100, stream: true, stream_options: { include_usage: true } };
  return compare(
    `${upstream}/v1/chat/completions`,
    { ...model, url: `${model.url}/chat/completions` },
    calls,
    (call) => {
      if (call > 0)
        messages.push({ role: 'assistant', content: 'Noted.' }, { role: 'user', content: `Go on to ${call}.` });
      return [JSON.stringify({ ...settings, messages }), 'Noted.'];
    },
  );
}

function toolCalls(upstream: string, { bridge }: Endpoints, chars: number, calls: number) {
  return compare(`${upstream}/mcp`, bridge, calls, (page) => [
    JSON.stringify({
      jsonrpc: '2.0',
      id: page,
      method: 'tools/call',
      params: { name: 'read', arguments: { page, chars } },
    }),
    `Page ${page},`,
  ]);
}

const PATHS = [
  { name: 'proxy, bytes unchanged', agent: 'unmasked', measure: modelCalls },
  { name: 'proxy, masked', agent: 'masked', measure: modelCalls },
  { name: 'bridge, a read', agent: 'unmasked', measure: toolCalls },
];

export async function proxy({ quick, embedded }: { quick?: boolean; embedded?: boolean }): Promise<Row[]> {
  const home = mkdtempSync(join(tmpdir(), 'bridle-bench-'));
  process.once('exit', () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
  const database = await chooseDatabase({ embedded });
  const mock = startChild(join(import.meta.dirname, 'upstream.mjs'), {});
  const upstream = await mock.receive<string>();
  const harness = startChild(join(import.meta.dirname, 'bridle.mjs'), {
    ...withoutOwnSettings(process.env),
    BRIDLE_DATABASE_URL: database.url,
    BENCH_HOME: home,
    BENCH_MODEL_URL: `${upstream}/v1`,
  });
  try {
    progress(`Node ${process.version}, ${availableParallelism()} cores, ${database.description}`);
    const { sessions } = createClient(await harness.receive<ClientOptions>());
    const cases = PATHS.flatMap((path) =>
      Object.entries(SIZES).map(([size, chars]) => ({ ...path, size, chars, runs: [] as Timing[] })),
    );
    // The cases take turns too, so that none has the cold start or a busy minute to itself.
    for (let repeat = -WARM_UPS; repeat < (quick ? 1 : 7); repeat++) {
      progress(repeat < 0 ? 'Warming up' : `Repeat ${repeat + 1}`);
      for (const { agent, measure, chars, runs } of cases) {
        const [endpoints, { id }] = await Promise.all([
          harness.receive<Endpoints>(),
          sessions.create({ agent, input: 'Begin.' }),
        ]);
        const timing = await measure(upstream, endpoints, chars, CALLS);
        if (repeat >= 0) runs.push(timing);
        await sessions.stop(id);
        await sleep(SETTLE_MS);
      }
    }
    return cases.flatMap(({ name, size, measure, runs }) => {
      const middle = (field: keyof Timing) => median(runs.map((run) => run[field]));
      const note = `to a direct call's ${middle('direct').toFixed(1)} ms`;
      const later = { name: `${name}, ${size}: added`, value: middle('later'), unit: 'ms', note };
      const first = { name: `${name}, ${size}: added when all is new`, value: middle('first'), unit: 'ms' };
      return measure === modelCalls ? [later, first] : later;
    });
  } finally {
    await harness.stop();
    await mock.stop();
    await database.stop?.();
  }
}
