import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { Recalled } from '../../memory/engine.ts';
import { loadInBackground } from '../../memory/local-model.ts';
import { rerank } from '../../memory/reranker.ts';
import { ScopeIndex } from '../../memory/scope-index.ts';

const FOUND = [
  { text: 'near', kind: 'fact', score: 1 },
  { text: 'select answer', kind: 'procedure', score: 0.95 },
  { text: 'answer', kind: 'fact', score: 0.9 },
  { text: 'far answer', kind: 'fact', score: 0.2 },
  { text: 'unread answer', kind: 'fact', score: 0.19 },
].map((memory) => ({ ...memory, why: 'matches' }) as Recalled);

const ASKED = { query: 'query', planes: [] };
const logitOf = (passage: string) => (passage.includes('answer') ? 5 : -5);

test('the model reorders close candidates, and leaves the scores, the procedures and the unread in place', async () => {
  const score = async (_: string, passage: string) => logitOf(passage);
  const reranked = await rerank({ score, candidates: 3, timeout: 60_000 }, ASKED, FOUND, []);
  expect(reranked.map(({ text, score, why }) => [text, score, why])).toEqual([
    ['answer', 1, 'matches; reranker 5.0'],
    ['select answer', 0.95, 'matches'],
    ['near', 0.9, 'matches; reranker -5.0'],
    ['far answer', 0.2, 'matches; reranker 5.0'],
    ['unread answer', 0.19, 'matches'],
  ]);
});

test('an answer is read with the question before it, if the reader may see that', async () => {
  const thread = [
    { text: 'Hello. Which dock? Tell me.' },
    { text: 'Two', speaker: 'Ada' },
    { text: 'Who was fired?', planes: ['hr'] },
    { text: 'Nobody' },
  ].map((fields, position) => ({ ...FOUND[0], ...fields, id: `${position}`, thread: 'a', position }));
  const index = new ScopeIndex();
  for (const memory of thread) index.set(memory.id, JSON.stringify(memory));
  index.link();
  const passages: string[] = [];
  const score = async (_: string, passage: string) => passages.push(passage);
  await rerank({ score, candidates: 30, timeout: 60_000 }, ASKED, [thread[1], thread[3]], [index]);
  expect(passages).toEqual(['Which dock? Ada: Two', 'Nobody']);
});

test('a slow model reads no more past the timeout, and no memory is lost', async () => {
  const score = (_: string, passage: string) => sleep(60, logitOf(passage));
  const reranked = await rerank({ score, candidates: 20, timeout: 50 }, ASKED, FOUND, []);
  expect(reranked.map(({ text }) => text)).toEqual(FOUND.map(({ text }) => text));
  expect(reranked.filter(({ why }) => why.includes('reranker'))).toHaveLength(1);
});

test('a model that failed to load is loaded again, and one that is still loading holds no call past its timeout', async () => {
  let finish: (model: string) => void;
  const download = new Promise((resolve) => {
    finish = resolve;
  });
  const attempts = [() => Promise.reject(new Error('Offline')), () => download];
  const loaded = loadInBackground(() => attempts.shift()());
  await expect(loaded(1000)).rejects.toThrow('Offline');
  await expect(loaded(1)).rejects.toThrow('timeout');
  finish('model');
  expect(await loaded(1000)).toBe('model');
});
