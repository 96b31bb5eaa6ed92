// Ranks texts that are no memories, and are stored nowhere, as recall would.

import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { sha256 } from '../values/digest.ts';
import type { openEmbeddings } from './embeddings.ts';
import type { Memory, MemoryEngine } from './engine.ts';
import { rank } from './ranking.ts';
import type { createBreaker } from './remote.ts';
import { ScopeIndex } from './scope-index.ts';

type Embeddings = Awaited<ReturnType<typeof openEmbeddings>>;

interface Corpus {
  index: ScopeIndex;
  /** Those that the embedding model has yet to be given. */
  pending: Memory[];
  embedding?: Promise<unknown>;
}

const KEPT_TEXTS = 20_000;
const EPOCH = new Date(0).toISOString();

function corpusOf(texts: readonly string[]): Corpus {
  const index = new ScopeIndex();
  const memories = texts.map(
    (text, place): Memory => ({
      ...{ id: String(place), text, scope: { key: '' }, class: 'canonical', kind: 'fact', source: { type: 'api' } },
      // Of equals, recall prefers the later position.
      ...{ status: 'active', writtenAt: EPOCH, position: -place },
    }),
  );
  for (const memory of memories) index.set(memory.id, JSON.stringify(memory));
  return { index, pending: memories };
}

export function createTextRanker(
  embeddings: Embeddings | undefined,
  remote: ReturnType<typeof createBreaker>,
): MemoryEngine['rankTexts'] {
  const corpora = new LRUCache<string, Corpus>({
    maxSize: KEPT_TEXTS,
    sizeCalculation: ({ index }) => index.entries.size + 1,
  });

  async function embedPending(tenant: string, { index, pending }: Corpus, { mirror }: Embeddings): Promise<void> {
    while (pending.length > 0) {
      const batch = pending
        .slice(0, mirror.batchSize)
        .map((memory) => ({ id: memory.id, scope: '', engram: null, memory }));
      const answers = await mirror.send(tenant, batch);
      for (const [place, { id, memory }] of batch.entries())
        index.set(id, JSON.stringify(memory), answers[place]?.vector);
      pending.splice(0, batch.length);
      // A local model never yields by itself.
      await sleep(0);
    }
  }

  /** The texts are embedded once, in the background. Until a text has its vector, its words stand in. */
  async function meaningOf(tenant: string, corpus: Corpus, asked: Parameters<Embeddings['vectorOf']>[1]) {
    if (!embeddings) return undefined;
    if (corpus.pending.length > 0) {
      corpus.embedding ??= remote
        .attempt(() => embedPending(tenant, corpus, embeddings))
        .finally(() => {
          corpus.embedding = undefined;
        });
      await Promise.race([corpus.embedding, sleep(embeddings.timeoutMs, undefined, { ref: false })]);
    }
    const vector = await remote.attempt(() => embeddings.vectorOf(tenant, asked, (query) => query));
    return vector && { vector, minSimilarity: embeddings.minSimilarity };
  }

  return async (tenant, { texts, limit, ...asked }) => {
    const key = sha256(JSON.stringify([tenant, texts]));
    const corpus = corpora.get(key) ?? corpusOf(texts);
    corpora.set(key, corpus);
    const meaning = await meaningOf(tenant, corpus, asked);
    return rank([corpus.index], { query: asked.query, limit, planes: 'all', meaning }).map(({ id }) => Number(id));
  };
}
