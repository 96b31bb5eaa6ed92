// A cross-encoder, which reads the query together with each of the best memories and reorders them.
import { importTransformers } from '../values/transformers.ts';
import type { Recalled } from './engine.ts';
import { loadInBackground } from './local-model.ts';
import type { RerankerSettings } from './options.ts';
import type { ScopeIndex } from './scope-index.ts';
import { mayRecall, type Reader } from './search.ts';

/** What one logit counts for, against the logarithm of the first score. The model alone ranks conversations worse. */
const WEIGHT = 0.06;
const PAIR_TOKENS = 256;
const QUERY_CHARS = 400;
const PASSAGE_CHARS = 2000;

export interface Reranker extends Pick<RerankerSettings, 'candidates' | 'timeout'> {
  /** The higher, the better the passage answers the query. Rejects if the model has not loaded by the timeout. */
  score(query: string, passage: string): Promise<number>;
}

interface Loader<Loaded> {
  from_pretrained(model: string, options?: object): Promise<Loaded>;
}

interface Transformers {
  AutoTokenizer: Loader<(text: string, options: object) => object>;
  AutoModelForSequenceClassification: Loader<(inputs: object) => Promise<{ logits: { data: Float32Array } }>>;
}

export async function openReranker({ local: name, candidates, timeout }: RerankerSettings): Promise<Reranker> {
  const transformers = await importTransformers<Transformers>('memory.reranker');
  const loaded = loadInBackground(() =>
    Promise.all([
      transformers.AutoTokenizer.from_pretrained(name),
      // Further threads spin between such small runs, and take the cores from the rest of the process.
      transformers.AutoModelForSequenceClassification.from_pretrained(name, {
        dtype: 'fp32',
        session_options: { intraOpNumThreads: 1 },
      }),
    ]),
  );
  const score: Reranker['score'] = async (query, passage) => {
    const [tokenize, classify] = await loaded(timeout);
    const { logits } = await classify(
      tokenize(query, { text_pair: passage, truncation: true, max_length: PAIR_TOKENS }),
    );
    const [logit = Number.NaN, another] = logits.data;
    if (!Number.isFinite(logit) || another !== undefined) throw new RangeError('A reranker must give one score');
    return logit;
  };
  return { score, candidates, timeout };
}

/** The model knows prose, and neither queries nor schemas. */
const isProse = ({ kind }: Recalled) => kind !== 'procedure' && kind !== 'schema';

/** An answer in a thread is read with the last question before it, which names its topic. */
function passageOf({ id, speaker, text }: Recalled, indexes: ScopeIndex[], reader: Reader): string {
  const previous = indexes.flatMap(({ entries }) => entries.get(id) ?? [])[0]?.previous;
  const before: string = previous?.content && mayRecall(previous, reader) ? JSON.parse(previous.content).text : '';
  const question = before.split(/(?<=[.!?。？؟])/).findLast((sentence) => /[?？؟]$/.test(sentence));
  const own = speaker ? `${speaker}: ${text}` : text;
  return `${question?.slice(-QUERY_CHARS) ?? ''} ${own}`.trim().slice(0, PASSAGE_CHARS);
}

/**
 * Reads one memory at a time, best first, so that the event loop is never held for long. Those read by the timeout swap
 * places and scores among themselves, and the rest stay as they were.
 */
export async function rerank(
  { score, candidates, timeout }: Reranker,
  request: Reader & { query: string },
  found: Recalled[],
  indexes: ScopeIndex[],
): Promise<Recalled[]> {
  const prose = found.filter(isProse).slice(0, candidates);
  if (prose.length < 2) return found;
  const passages = prose.map((memory) => ({ memory, passage: passageOf(memory, indexes, request) }));
  const deadline = performance.now() + timeout;
  const read: { memory: Recalled; logit: number }[] = [];
  for (const { memory, passage } of passages) {
    if (performance.now() >= deadline) break;
    read.push({ memory, logit: await score(request.query.slice(0, QUERY_CHARS), passage) });
  }
  const places = new Set(read.map(({ memory }) => memory));
  const fused = ({ memory, logit }: (typeof read)[number]) => Math.log(memory.score) + WEIGHT * logit;
  read.sort((one, other) => fused(other) - fused(one));
  return found.map((place) => {
    const next = places.has(place) ? read.shift() : undefined;
    if (!next) return place;
    const why = [next.memory.why, `reranker ${next.logit.toFixed(1)}`].filter(Boolean).join('; ');
    return { ...next.memory, score: place.score, why };
  });
}
