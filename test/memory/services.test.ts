import { describe, expect, test } from 'vitest';
import { serve as serveRaw } from '../models/setup.ts';
import { item, PERSON, SHARED, useDatabase } from './engine.ts';
import { serve } from './service.ts';

const { open } = await useDatabase();

describe('embeddings', () => {
  const TOPICS = [/puppy|dog/, /invoice|bill/, /storm|weather/, /probe|memory/];
  async function withEmbeddings() {
    const service = await serve((_, { input }) => {
      if (input.some((text) => text.includes('refused'))) return 400;
      const data = input.map((text, index) => ({ index, embedding: TOPICS.map((topic) => Number(topic.test(text))) }));
      return { data: data.reverse() };
    });
    const options = { embeddings: { baseUrl: `${service.url}/v1/`, model: 'small', apiKey: 'secret' } };
    return { service, options, memory: await open(options) };
  }

  test('find what shares no word with the query, and nothing that is far from it', async () => {
    const { service, memory } = await withEmbeddings();
    await memory.ids(item('refused puppy text'), item('Adopted a puppy'), item('Paid the invoice'));
    expect((await memory.recall('dog')).map(({ text, why }) => [text, why])).toEqual([
      ['Adopted a puppy', 'similarity 1.00'],
    ]);
    expect(await memory.texts('weather')).toEqual([]);
    expect(service.requests.at(-1)).toEqual({
      path: '/v1/embeddings',
      key: 'Bearer secret',
      body: { model: 'small', input: ['weather'] },
    });
  });

  test('an outage loses no write and stops no recall, and consolidation catches up', async () => {
    const { service, memory } = await withEmbeddings();
    await memory.ids(item('Adopted a puppy', { ref: 'news' }));
    service.down = true;
    expect(await memory.outcomes(item('Paid the invoice', { ref: 'news' }))).toEqual(['superseded']);
    const asked = service.requests.length;
    expect(await memory.texts('invoice')).toEqual(['Paid the invoice']);
    expect([service.requests.length, memory.seen.warnings.length]).toEqual([asked, 1]);
    service.down = false;
    expect(await (await memory.another()).texts('dog')).toEqual([]);
    expect((await memory.engine.consolidate({ tenant: memory.tenant })).indexed).toBe(1);
    expect(await memory.texts('bill')).toEqual(['Paid the invoice']);
  });

  test("one model's vectors are not compared with another's", async () => {
    const { memory, options } = await withEmbeddings();
    await memory.ids(item('Adopted a puppy'));
    const changed = await open({ embeddings: { ...options.embeddings, model: 'large' } }, memory.tenant);
    expect(await changed.texts('dog')).toEqual([]);
    await changed.engine.consolidate({ tenant: memory.tenant });
    expect(await changed.texts('dog')).toHaveLength(1);
  });

  test('an endpoint is sent its headers, its query and a fresh token, and a token that hangs stops no recall', async () => {
    const { url, seen } = await serveRaw((_, response) => response.end('{"data":[{"index":0,"embedding":[1]}]}'));
    const tokens = ['first', 'second'];
    const token = () => tokens.shift() ?? new Promise(() => {});
    const access = { baseUrl: `${url}?api-version=1`, token, headers: { 'X-Team': 'a' } };
    const memory = await open({ embeddings: { model: 'small', timeout: '500ms', ...access } });
    await memory.ids(item('Adopted a puppy'));
    expect(await memory.texts('dog')).toEqual(['Adopted a puppy']);
    expect(await memory.texts('puppy')).toEqual(['Adopted a puppy']);
    expect(seen).toMatchObject(
      ['first', 'second'].map((each) => ({
        url: '/embeddings?api-version=1',
        headers: { authorization: `Bearer ${each}`, 'x-team': 'a' },
      })),
    );
  });

  test('options that cannot work are refused at the start', async () => {
    await expect(open({ embeddings: { model: 'small' } })).rejects.toThrow('either baseUrl and model, or local');
    await expect(open({ embeddings: { local: 'a/b' } })).rejects.toThrow('npm install @huggingface/transformers');
    await expect(open({ reranker: { local: 'a/b' } })).rejects.toThrow('memory.reranker needs `npm install');
  });
});

describe('an AWM server', () => {
  /** It finds every live engram of the agent, or of all agents if it is careless. */
  async function withAwm({ careless = false } = {}) {
    const engrams = [];
    const service = await serve((path, body) => {
      if (path === '/memory/write') {
        engrams.push({ ...body, id: crypto.randomUUID(), live: true });
        return { stored: true, action: 'create', engram: engrams.at(-1) };
      }
      if (path === '/memory/activate') {
        const own = engrams.filter(({ agentId, live }) => careless || (live && agentId === body.agentId));
        return { results: own.map((engram) => ({ engram, score: 0.5, why: 'activated' })) };
      }
      const ended = engrams.find(({ id }) => id === (body.oldEngramId ?? body.targetEngramId));
      if (ended) ended.live = false;
      return {};
    });
    const options = { awm: { url: service.url, apiKey: 'secret' } };
    const live = () => engrams.filter((engram) => engram.live).map(({ content }) => content);
    return { service, engrams, live, memory: await open(options), stranger: await open(options) };
  }

  test('ranks, with an agent for each tenant and scope, and cannot widen what a reader sees', async () => {
    const { service, engrams, memory, stranger } = await withAwm({ careless: true });
    await stranger.ids(item('foreign fact'));
    await memory.ids(
      item('shared fact'),
      item('private fact', { scope: { key: 'own' } }),
      item('secret fact', { planes: ['hr'] }),
    );
    expect(new Set(engrams.map(({ agentId }) => agentId)).size).toBe(3);
    expect(await memory.recall('anything')).toMatchObject([{ text: 'shared fact', why: 'AWM: activated' }]);
    expect(service.requests.every(({ key }) => key === 'Bearer secret')).toBe(true);
  });

  test('hears of each write, feedback, correction, retraction and erasure once', async () => {
    const { service, live, memory } = await withAwm();
    const { engine, tenant } = memory;
    const items = [
      item('first fact'),
      item('second fact'),
      item('personal fact', { scope: { ...SHARED, actorId: 'ana' } }),
    ];
    const [first, second] = await memory.ids(...items);
    await memory.ids(...items);
    for (const _ of [1, 2]) await engine.feedback(tenant, { key: 'k', shown: [], used: [first], helpful: true });
    await engine.supersede(tenant, first, { ...PERSON, text: 'better fact' });
    await engine.retract(tenant, second, PERSON);
    await engine.erase(tenant, { actorId: 'ana' });
    await engine.consolidate({ tenant });
    expect(live()).toEqual(['better fact']);
    expect(service.requests.map(({ path }) => path.slice(8)).join(' ')).toBe(
      'write write write feedback write supersede retract retract',
    );
  });

  test('is stood in for while it is down, and caught up afterwards', async () => {
    const { service, live, memory } = await withAwm();
    await memory.ids(item('personal fact', { scope: { ...SHARED, subjectId: 'c1' } }));
    service.down = true;
    await memory.ids(item('Paid the invoice'));
    await memory.engine.erase(memory.tenant, { subjectId: 'c1' });
    expect(await memory.recall('invoice')).toMatchObject([{ why: 'matches invoice' }]);
    await memory.engine.consolidate({ tenant: memory.tenant, now: new Date(Date.now() + 2 * 86_400_000) });
    service.down = false;
    await memory.engine.consolidate({ tenant: memory.tenant });
    expect(live()).toEqual(['Paid the invoice']);
  });
});
