// Each stage of the ranking, switched off in turn. Weights are no part of the API, so this calls the ranking itself.
import type { Memory } from '../../memory/engine.ts';
import { credited } from '../../memory/feedback.ts';
import { rank } from '../../memory/ranking.ts';
import { written } from '../../memory/revisions.ts';
import { ScopeIndex } from '../../memory/scope-index.ts';
import { WEIGHTS, type Weights } from '../../memory/weights.ts';
import type { Row } from '../report.ts';
import type { Corpus } from './data.ts';
import { percent, sharesFound } from './score.ts';

/** Each thread is written a week after the one before, so that recency has something to go by. */
function indexOf({ items }: Corpus): ScopeIndex {
  const memories = new Map<string, Memory>();
  const threads = [...new Set(items.map(({ thread }) => thread))];
  for (const { task, ref = '', ...item } of items) {
    const [, [memory] = []] = written(ref, memories.get(ref), {
      class: 'working',
      kind: 'fact',
      ...item,
      tasks: task ? [task] : undefined,
      scope: { key: '' },
      source: { type: 'api' },
    });
    const writtenAt = new Date(threads.indexOf(item.thread) * 7 * 86_400_000).toISOString();
    if (memory) memories.set(ref, { ...memory, writtenAt });
  }
  const index = new ScopeIndex();
  for (const [id, memory] of memories) index.set(id, JSON.stringify(memory));
  return index;
}

function half(corpus: Corpus, which: 0 | 1): Corpus {
  return { ...corpus, questions: corpus.questions.filter((_, place) => place % 2 === which) };
}

/** Every other question is asked, and the answers that it finds are credited. */
function afterFeedback(corpus: Corpus): ScopeIndex {
  const index = indexOf(corpus);
  for (const { query, expected } of half(corpus, 0).questions) {
    const shown = rank([index], { query, planes: 'all', limit: 10 });
    const used = expected.filter((ref) => shown.some(({ id }) => id === ref));
    if (used.length === 0) continue;
    for (const memory of credited(shown, { used, helpful: true })) index.set(memory.id, JSON.stringify(memory));
  }
  return index;
}

async function ablate(name: string, indexes: Map<Corpus, ScopeIndex>, limit: number, stages: (keyof Weights)[]) {
  const rows: Row[] = [];
  for (const stage of [undefined, ...stages]) {
    const weights = stage ? { ...WEIGHTS, [stage]: 0 } : WEIGHTS;
    const shares = await sharesFound([...indexes.keys()], limit, (corpus) => (query) => {
      const index = indexes.get(corpus) as ScopeIndex;
      return rank([index], { query, planes: 'all', limit }, weights).map(({ id }) => id);
    });
    rows.push({
      name: `Ablation, ${name}: ${stage ? `without ${stage}` : 'all stages'}`,
      value: percent(shares),
      unit: '%',
    });
  }
  return rows;
}

/** All the conversations in one scope are enough for a first pass, which may miss what scoring every match finds. */
async function firstPass(locomo: Corpus[]): Promise<Row[]> {
  const items = locomo.flatMap(({ space, items }) =>
    items.map((item) => ({ ...item, ref: `${space}/${item.ref}`, thread: `${space}/${item.thread}` })),
  );
  const index = indexOf({ space: '', items, questions: [] });
  const rowOf = async (name: string, seeds?: number) => {
    const shares = await sharesFound(
      locomo,
      10,
      ({ space }) =>
        (query, limit) =>
          rank([index], { query, planes: 'all', limit, seeds }).map(({ id }) => id.replace(`${space}/`, '')),
    );
    return { name: `Ablation, LoCoMo in one scope: ${name}`, value: percent(shares), unit: '%' };
  };
  return [await rowOf('a first pass that keeps 40', 40), await rowOf('no first pass', items.length)];
}

export async function ablation(locomo: Corpus[], advising: Corpus): Promise<Row[]> {
  const indexed = (corpora: Corpus[]) => new Map(corpora.map((corpus) => [corpus, indexOf(corpus)]));
  const taught = (which: 0 | 1) => new Map(locomo.map((corpus) => [half(corpus, which), afterFeedback(corpus)]));
  return [
    ...(await ablate('LoCoMo', indexed(locomo), 10, [
      'context',
      'thread',
      'speaker',
      'date',
      'time',
      'form',
      'recency',
    ])),
    ...(await ablate('after feedback, other questions', taught(1), 10, ['usefulness', 'links'])),
    ...(await ablate('after feedback, the same questions, recall@3', taught(0), 3, ['usefulness', 'links'])),
    ...(await ablate('Advising', indexed([advising]), 3, ['phrasing', 'lacking'])),
    ...(await firstPass(locomo)),
  ];
}
