import { z } from 'zod';
import { digestOf } from '../core/digest.ts';
import { clip } from '../core/text.ts';
import { importTransformers } from '../core/transformers.ts';
import type { Mirror } from './mirror.ts';
import type { EmbeddingSettings } from './options.ts';
import { isRefusal, postJson } from './remote.ts';
import { searchTextOf } from './terms.ts';
import { quantize } from './vectors.ts';

const INPUT_CHARS = 2000;
const BATCH_TIMEOUT_FACTOR = 5;

type Embed = (texts: string[], timeoutMs: number) => Promise<number[][]>;

const answer = z.object({ data: z.array(z.object({ index: z.int(), embedding: z.array(z.number()).min(1) })) });

function remoteModel({ baseUrl: url, model, apiKey }: { baseUrl: string; model: string; apiKey?: string }): Embed {
  return async (input, timeoutMs) => {
    const { data } = answer.parse(await postJson({ url, apiKey }, '/embeddings', { model, input }, timeoutMs));
    if (data.length !== input.length) throw new RangeError('The endpoint did not answer each input');
    return data.sort((one, other) => one.index - other.index).map(({ embedding }) => embedding);
  };
}

interface Transformers {
  pipeline(
    task: 'feature-extraction',
    model: string,
    options: object,
  ): Promise<(texts: string[], options: object) => Promise<{ tolist(): number[][] }>>;
}

/** The model loads, and at first downloads, in the background. A call waits for that only until its timeout. */
async function localModel(model: string): Promise<Embed> {
  const { pipeline } = await importTransformers<Transformers>('memory.embeddings.local');
  let loading: ReturnType<Transformers['pipeline']> | undefined;
  const load = () => {
    if (!loading) {
      loading = pipeline('feature-extraction', model, { dtype: 'fp32' });
      loading.catch(() => {
        loading = undefined;
      });
    }
    return loading;
  };
  load();
  return async (texts, timeoutMs) => {
    const late = AbortSignal.timeout(timeoutMs);
    const extract = await new Promise<Awaited<ReturnType<typeof load>>>((resolve, reject) => {
      late.onabort = () => reject(late.reason);
      load().then(resolve, reject);
    });
    return (await extract(texts, { pooling: 'mean', normalize: true })).tolist();
  };
}

export async function openEmbeddings(settings: EmbeddingSettings) {
  const local = 'local' in settings;
  const model = local ? await localModel(settings.local) : remoteModel(settings);
  const embed = async (texts: string[], timeoutMs: number) => {
    const input = texts.map((text) => clip(text, INPUT_CHARS));
    return (await model(input, timeoutMs)).map(quantize);
  };

  /** A text that the endpoint refuses gets no vector, and does not hold up the others. */
  async function embedEach(texts: string[]): Promise<(Int8Array | undefined)[]> {
    try {
      return texts.length === 0 ? [] : await embed(texts, settings.timeout * BATCH_TIMEOUT_FACTOR);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // An endpoint that refuses even this is set up wrongly, and the memories must stay pending.
      await embed(['memory'], settings.timeout);
      if (texts.length === 1) return [undefined];
      const vectors = [];
      for (const text of texts) vectors.push(...(await embedEach([text])));
      return vectors;
    }
  }

  const mirror: Mirror = {
    name: `vector:${digestOf(local ? settings.local : settings.model).slice(0, 12)}`,
    // A local model holds the event loop for as long as a batch takes.
    batchSize: local ? 8 : 64,
    async send(_, batch) {
      const vectors = await embedEach(batch.flatMap(({ memory }) => (memory ? searchTextOf(memory) : [])));
      return batch.map(({ memory }) => ({ vector: memory && vectors.shift() }));
    },
  };
  return {
    mirror,
    minSimilarity: settings.minSimilarity,
    vectorOf: async (query: string) => (await embed([query], settings.timeout))[0],
  };
}
