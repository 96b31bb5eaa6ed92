import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { textOf } from '../../core/types/transcript.ts';
import { LIMITS } from '../../values/limits.ts';
import { APIS } from '../support/provider.ts';
import { ask, mocked } from './setup.ts';

const NEVER = new Promise(() => {});

describe.each(APIS)('%s', (api) => {
  test('hands over text while the stream is still open', async () => {
    let release = () => {};
    const holdAfterText = new Promise<void>((resolve) => {
      release = resolve;
    });
    const { model } = await mocked(api, [{ text: ['Hel', 'lo 🌍'], holdAfterText }]);
    const deltas: string[] = [];
    const reply = await ask(model, {}, { onText: (delta) => void (deltas.push(delta) === 2 && release()) });
    expect(deltas).toEqual(['Hel', 'lo 🌍']);
    expect(textOf(reply.parts)).toBe('Hello 🌍');
    expect(reply).toMatchObject({ stop: 'complete', version: model.model });
  });

  test('keeps characters whole across network chunks', async () => {
    const text = '🌍é'.repeat(100_000);
    const { model } = await mocked(api, [{ text }]);
    expect(textOf((await ask(model)).parts) === text).toBe(true);
  });

  test.each([
    ['ends early', { cutAfterText: true }],
    ['loses its connection', { cutAfterText: 'reset' }],
    ['reports an error', { error: { type: 'overloaded_error' } }],
    ['is garbled', { raw: 'data: {"type":\n\n' }],
    ['is a web page', { raw: '<html></html>', headers: { 'content-type': 'text/html' } }],
  ] as const)('a stream that %s is cut, and the next attempt starts afresh', async (_, fault) => {
    const { model } = await mocked(api, [{ text: 'Hel', ...fault }, { text: 'Hello' }]);
    await expect(ask(model)).rejects.toMatchObject({ name: 'ModelError', code: 'stream_cut' });
    expect(textOf((await ask(model)).parts)).toBe('Hello');
  });

  test('an abort in mid-stream hangs up and rejects, with no further text', async () => {
    const { model, provider } = await mocked(api, [{ text: ['Hel', 'lo'], holdAfterText: NEVER }]);
    const stop = new AbortController();
    const deltas: string[] = [];
    const onText = (delta: string) => {
      deltas.push(delta);
      stop.abort(new Error('Stopped'));
    };
    await expect(ask(model, {}, { signal: stop.signal, onText })).rejects.toThrow('Stopped');
    await provider.requests[0]?.closed;
    expect(deltas).toEqual(['Hel']);
  });

  test.each([
    ['before the headers', () => NEVER as Promise<never>],
    ['in a silent stream', () => ({ text: 'Hel', holdAfterText: NEVER })],
  ])('an abort %s hangs up and rejects', async (_, script) => {
    const { model, provider } = await mocked(api, script);
    const stop = new AbortController();
    const call = ask(model, {}, { signal: stop.signal });
    await expect.poll(() => provider.requests.length).toBe(1);
    await sleep(20);
    stop.abort(new Error('Stopped'));
    await expect(call).rejects.toThrow('Stopped');
    await provider.requests[0]?.closed;
  });

  test.each([
    ['before the headers', () => NEVER as Promise<never>],
    ['in the stream', () => ({ text: 'Hel', holdAfterText: NEVER })],
  ])('silence %s is a timeout', async (_, script) => {
    const { model } = await mocked(api, script, { silenceTimeout: 40 });
    await expect(ask(model)).rejects.toMatchObject({
      code: 'timeout',
      message: expect.stringContaining('silenceTimeout'),
    });
  });

  test('only the signal ends a slow call, and no listener stays on it', async () => {
    const { model } = await mocked(api, () => sleep(50, { text: 'Late' }), { timeout: 1 });
    const { signal } = new AbortController();
    expect(textOf((await ask(model, {}, { signal })).parts)).toBe('Late');
    await expect.poll(() => getEventListeners(signal, 'abort')).toEqual([]);
  });

  test('a reply past the size limit is abandoned', async () => {
    const half = 'x'.repeat(LIMITS.modelReplyChars / 2 + 1);
    const { model, provider } = await mocked(api, [
      { text: [half, half], holdAfterText: NEVER },
      { calls: [{ name: 'save', arguments: { text: half + half } }] },
    ]);
    await expect(ask(model)).rejects.toMatchObject({ code: 'reply_too_large' });
    await provider.requests[0]?.closed;
    await expect(ask(model)).rejects.toMatchObject({ code: 'reply_too_large' });
  });

  test.each(['length', 'refusal'] as const)('reports the stop reason %s', async (stop) => {
    const { model } = await mocked(api, [{ text: 'Well', stop }]);
    expect((await ask(model)).stop).toBe(stop);
  });

  // Gemini sends arguments as an object, never as text.
  test.skipIf(api === 'gemini')('passes arguments on as written, even when they are cut off', async () => {
    const written = ['{ "b": 1.0,  "a": 12345678901234567890 }', '{"order": "A', ''];
    const calls = written.map((text) => ({ name: 'refund', arguments: text }));
    const { model } = await mocked(api, [{ calls, stop: 'length' }, { calls: [{ name: 'list' }] }]);
    expect((await ask(model)).parts).toMatchObject(calls);
    expect((await ask(model)).parts).toMatchObject([{ name: 'list', arguments: '{}' }]);
  });

  test('counts cached tokens as input, and prices each kind', async () => {
    const written = api === 'gemini' ? 0 : 300;
    const usage = { inputTokens: 1000, outputTokens: 50, cacheReadTokens: 600, cacheWriteTokens: written };
    const price = { input: 10, output: 100, cacheRead: 1 };
    const { model } = await mocked(api, [{ text: 'Hi', thinking: true, usage }], { price });
    expect(await ask(model)).toMatchObject({
      usage,
      costUsd: ((400 - written) * 10 + 600 + written * 12.5 + 50 * 100) / 1e6,
    });
  });

  test('reports the version that answered, and a list price for a hosted model', async () => {
    const { model } = await mocked(api, [{ text: 'Hi', version: 'v2' }]);
    const { version, costUsd } = await ask(model);
    expect([version, Number(costUsd) > 0]).toEqual(['v2', api !== 'openai-compatible']);
  });

  test('an unknown price or senseless usage gives a null cost', async () => {
    const unlisted = await mocked(api, [], { model: 'unlisted' });
    expect(await ask(unlisted.model)).toMatchObject({ usage: { inputTokens: 100 }, costUsd: null });
    const priced = await mocked(api, [{ text: 'Hi', usage: { outputTokens: -5 } }], { price: { input: 1, output: 1 } });
    expect(await ask(priced.model)).toMatchObject({ usage: null, costUsd: null });
  });
});

test('Anthropic may pause a turn', async () => {
  const { model } = await mocked('anthropic', [{ text: 'Searching', stop: 'paused' }]);
  expect((await ask(model)).stop).toBe('paused');
});
