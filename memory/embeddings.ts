import { z } from 'zod';
import { digestOf } from '../values/digest.ts';
import { clip } from '../values/text.ts';
import { importTransformers } from '../values/transformers.ts';
import type { RecallRequest } from './engine.ts';
import { loadInBackground } from './local-model.ts';
import { type Mirror, outboundOf } from './mirror.ts';
import type { EmbeddingSettings } from './options.ts';
import type { Outbound, Outlet } from './outlet.ts';
import { isRefusal, RemoteError, within } from './remote.ts';
import { quantize } from './vectors.ts';

const INPUT_CHARS = 2000;
const BATCH_TIMEOUT_FACTOR = 5;

interface Embedder {
  /** The texts as the model may be sent them. */
  release(tenant: string, texts: Outbound[]): Promise<string[]>;
  embed(tenant: string, texts: string[], timeoutMs: number): Promise<number[][]>;
}

const answer = z.object({
  data: z.array(z.object({ index: z.int(), embedding: z.array(z.number()).min(1) })),
  usage: z.object({ prompt_tokens: z.int().positive() }).optional().catch(undefined),
});

type Endpoint = Extract<EmbeddingSettings, { baseUrl: string }>;

/** The user's own headers override the defaults. */
async function headersFor({ apiKey, token, headers: own = {} }: Endpoint): Promise<Headers> {
  const headers = new Headers({ 'content-type': 'application/json' });
  const key = token ? await token() : apiKey;
  if (key) headers.set('authorization', `Bearer ${key}`);
  for (const [name, value] of Object.entries(own)) headers.set(name, value);
  return headers;
}

async function post(baseUrl: string, headers: Headers, request: object, timeoutMs: number) {
  const url = new URL(baseUrl);
  url.pathname = `${url.pathname.replace(/\/$/, '')}/embeddings`;
  const [body, signal] = [JSON.stringify(request), AbortSignal.timeout(timeoutMs)];
  const response = await fetch(url, { method: 'POST', headers, body, redirect: 'error', signal });
  if (response.ok) return answer.parse(await response.json());
  await response.body?.cancel();
  throw new RemoteError(response.status);
}

function remoteModel(settings: Endpoint, outlet: Outlet): Embedder {
  const { baseUrl, model, privacy, price } = settings;
  const service = { provider: 'openai-compatible', model, privacy, baseUrl, price } as const;
  return {
    release: (tenant, texts) => outlet.release(tenant, service, texts),
    async embed(tenant, input, timeoutMs) {
      const headers = await within(timeoutMs, headersFor(settings));
      const send = async () => {
        const { data, usage } = await post(baseUrl, headers, { model, input }, timeoutMs);
        return { data, tokens: usage?.prompt_tokens };
      };
      const { data } = await outlet.meter(tenant, service, input, { timeoutMs, send });
      if (data.length !== input.length) throw new RangeError('The endpoint did not answer each input');
      return data.sort((one, other) => one.index - other.index).map(({ embedding }) => embedding);
    },
  };
}

interface Transformers {
  pipeline(
    task: 'feature-extraction',
    model: string,
    options: object,
  ): Promise<(texts: string[], options: object) => Promise<{ tolist(): number[][] }>>;
}

async function localModel(model: string): Promise<Embedder> {
  const { pipeline } = await importTransformers<Transformers>('memory.embeddings.local');
  const loaded = loadInBackground(() => pipeline('feature-extraction', model, { dtype: 'fp32' }));
  const embed: Embedder['embed'] = async (_, texts, timeoutMs) => {
    const extract = await loaded(timeoutMs);
    return (await extract(texts, { pooling: 'mean', normalize: true })).tolist();
  };
  return { embed, release: async (_, texts) => texts.map(({ text }) => text) };
}

export async function openEmbeddings(settings: EmbeddingSettings, outlet: Outlet) {
  const local = 'local' in settings;
  const model = local ? await localModel(settings.local) : remoteModel(settings, outlet);
  const embed = async (tenant: string, texts: string[], timeoutMs: number) => {
    const input = texts.map((text) => clip(text, INPUT_CHARS));
    return (await model.embed(tenant, input, timeoutMs)).map(quantize);
  };

  /** A text that the endpoint refuses gets no vector, and does not hold up the others. */
  async function embedEach(tenant: string, texts: string[]): Promise<(Int8Array | undefined)[]> {
    try {
      return await embed(tenant, texts, settings.timeout * BATCH_TIMEOUT_FACTOR);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // An endpoint that refuses even this is set up wrongly, and the memories must stay pending.
      await embed(tenant, ['memory'], settings.timeout);
      if (texts.length === 1) return [undefined];
      const vectors = [];
      for (const text of texts) vectors.push(...(await embedEach(tenant, [text])));
      return vectors;
    }
  }

  const mirror: Mirror = {
    name: `vector:${digestOf(local ? settings.local : settings.model).slice(0, 12)}`,
    // A local model holds the event loop for as long as a batch takes.
    batchSize: local ? 8 : 64,
    async send(tenant, batch) {
      const texts = batch.flatMap(({ memory }) => (memory ? outboundOf(memory) : []));
      const vectors = texts.length > 0 ? await embedEach(tenant, await model.release(tenant, texts)) : [];
      return batch.map(({ memory }) => ({ vector: memory && vectors.shift() }));
    },
  };
  return {
    mirror,
    minSimilarity: settings.minSimilarity,
    timeoutMs: settings.timeout,
    /** `shorten` runs after masking, because shortening first could leave part of a value unmasked. */
    async vectorOf(
      tenant: string,
      request: Pick<RecallRequest, 'query' | 'sessionId' | 'private'>,
      shorten: (query: string) => string,
    ) {
      const { query: text, sessionId, private: values } = request;
      const released = await model.release(tenant, [{ text, sessionId, private: values }]);
      return (await embed(tenant, released.map(shorten), settings.timeout))[0];
    },
  };
}
