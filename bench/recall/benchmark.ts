import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type ClientOptions, createClient } from '../../client/index.ts';
import { startChild } from '../child.ts';
import { chooseDatabase } from '../database.ts';
import { installPeers } from '../install-peers.ts';
import { percentile, progress, type Row } from '../report.ts';
import { ablation } from './ablation.ts';
import { bm25 } from './bm25.ts';
import { type Corpus, readAdvising, readLocomo } from './data.ts';
import { latency } from './latency.ts';
import { percent, sharesFound, throughApi } from './score.ts';

export const RECALL_PARTS = ['locomo', 'advising', 'embeddings', 'reranker', 'ablation', 'latency'];

const LOCAL_MODEL = 'Xenova/all-MiniLM-L6-v2';
export const RERANKER = 'cross-encoder/ms-marco-MiniLM-L6-v2';
const MODEL_WAIT_SECONDS = 180;
/** The conversations on which the weights were chosen. */
const TUNED_ON = ['conv-26', 'conv-30', 'conv-41'];

export async function recall({
  data,
  only,
  reranker,
}: {
  data: string;
  only: string[];
  reranker: string;
}): Promise<Row[]> {
  const unknown = only.find((name) => !RECALL_PARTS.includes(name));
  if (unknown !== undefined) throw new Error(`--only takes ${RECALL_PARTS.join(', ')}, not "${unknown}".`);
  const wants = (...parts: string[]) => parts.some((part) => only.includes(part));
  const locomo = wants('locomo', 'embeddings', 'reranker', 'ablation', 'latency') ? readLocomo(data) : [];
  const rows: Row[] = [];

  if (wants('locomo', 'advising', 'latency')) {
    await withBridle({}, async (client, databaseUrl) => {
      if (wants('locomo')) {
        const baseline = percent(await sharesFound(locomo, 10, bm25));
        rows.push({ name: 'LoCoMo recall@10: BM25', value: baseline, unit: '%' });
        rows.push(...(await locomoRows(client, locomo, 'LoCoMo recall@10: Bridle, no model', 78)));
      }
      if (wants('advising')) rows.push(...(await advisingRows(client, readAdvising(data))));
      if (!wants('latency')) return;
      if (!databaseUrl) throw new Error('The latency part needs a PostgreSQL server: install one, or use --only.');
      rows.push(...(await latency(client, databaseUrl, locomo)));
    });
  }
  if (wants('embeddings')) {
    installPeers(join(import.meta.dirname, 'local-model'));
    await withBridle({ embeddings: { local: LOCAL_MODEL, timeout: '1m' } }, async (client) => {
      await untilLoaded(client, LOCAL_MODEL, 'similarity');
      rows.push(...(await locomoRows(client, locomo, `LoCoMo recall@10: Bridle with ${LOCAL_MODEL}`, 85)));
    });
  }
  if (wants('reranker')) {
    installPeers(join(import.meta.dirname, 'local-model'));
    const memory = { embeddings: { local: LOCAL_MODEL, timeout: '1m' }, reranker: { local: reranker, timeout: '1m' } };
    await withBridle(memory, async (client) => {
      await untilLoaded(client, LOCAL_MODEL, 'similarity');
      await untilLoaded(client, reranker, 'reranker');
      rows.push(...(await rerankerRows(client, locomo)));
    });
  }
  if (wants('ablation')) rows.push(...(await ablation(locomo, readAdvising(data))));
  return rows;
}

async function locomoRows(client: Client, locomo: Corpus[], name: string, target: number): Promise<Row[]> {
  progress(name);
  const shares = await sharesFound(locomo, 10, (corpus) => throughApi(client, corpus));
  const unseen = shares.filter((_, place) => !TUNED_ON.includes(locomo[place]?.space ?? ''));
  const value = percent(shares);
  return [
    { name, value, unit: '%', target, ok: value >= target },
    ...(unseen.length > 0 ? [{ name: `${name}, held-out conversations`, value: percent(unseen), unit: '%' }] : []),
  ];
}

/** Only the held-out conversations are asked, as the model takes about a second for each question. */
async function rerankerRows(client: Client, locomo: Corpus[]): Promise<Row[]> {
  const name = 'LoCoMo recall@10: Bridle with a reranker too, held-out conversations';
  progress(name);
  const times: number[] = [];
  const heldOut = locomo.filter(({ space }) => !TUNED_ON.includes(space));
  const shares = await sharesFound(heldOut, 10, async (corpus) => {
    const find = await throughApi(client, corpus);
    return async (query, limit) => {
      const start = performance.now();
      const found = await find(query, limit);
      times.push(performance.now() - start);
      return found;
    };
  });
  const value = percent(shares);
  return [
    { name, value, unit: '%', target: 87, ok: value >= 87, note: `${times.length} questions` },
    ...[50, 95].map((rank) => ({
      name: `Recall with a reranker, p${rank}`,
      value: percentile(times, rank / 100),
      unit: 'ms',
    })),
  ];
}

async function advisingRows(client: Client, advising: Corpus): Promise<Row[]> {
  const value = percent(await sharesFound([advising], 3, (corpus) => throughApi(client, corpus)));
  return [
    { name: 'Advising, in the top 3: BM25', value: percent(await sharesFound([advising], 3, bm25)), unit: '%' },
    { name: 'Advising, in the top 3: Bridle', value, unit: '%', target: 92, ok: value >= 92 },
  ];
}

/** Recall goes on by words alone while a model is missing, which must not pass for a result. */
async function untilLoaded({ memories }: Client, model: string, reason: string): Promise<void> {
  for (let second = 0; second < MODEL_WAIT_SECONDS; second += 5) {
    await memories.write({
      space: 'probe',
      items: ['One', 'Another'].map((which) => ({ text: `${which} probe at second ${second}` })),
    });
    const { items } = await memories.recall({ space: 'probe', query: 'probe' });
    if (items.some(({ why }) => why.includes(reason))) return;
    await sleep(5000);
  }
  throw new Error(`${model} did not load. Leave it out with --only.`);
}

/** A Bridle of its own. Its spaces get a prefix, so that a database which outlives the run can be used again. */
async function withBridle(memory: { embeddings?: object }, use: (client: Client, url?: string) => Promise<void>) {
  const home = mkdtempSync(join(tmpdir(), 'bridle-bench-'));
  process.once('exit', () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
  const database = await chooseDatabase({});
  progress(`Node ${process.version}, ${availableParallelism()} cores, ${database.description}`);
  const peer = new URL('local-model/resolve.mjs', import.meta.url);
  const bridle = startChild(join(import.meta.dirname, 'bridle.mjs'), {
    ...process.env,
    ...(memory.embeddings && { NODE_OPTIONS: `--import=${peer}` }),
    BRIDLE_DATABASE_URL: database.url,
    BENCH_HOME: home,
    BENCH_MEMORY: JSON.stringify(memory),
  });
  try {
    const client = createClient(await bridle.receive<ClientOptions>());
    const run = randomUUID();
    const { write, recall: search } = client.memories;
    client.memories.write = (body) => write({ ...body, space: `${run}/${body.space}` });
    client.memories.recall = (body) => search({ ...body, space: `${run}/${body.space}` });
    await use(client, database.url);
  } finally {
    await bridle.stop();
    await database.stop?.();
  }
}
