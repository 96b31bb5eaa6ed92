import { expect, test } from 'vitest';
import { checkModel } from '../../cli/doctor/models.ts';
import { SILENT } from '../../core/logger.ts';
import { modelOptions } from '../../models/options.ts';
import { checkModels, modelsIn } from '../../workers/checks/models.ts';
import { resolveConfig } from '../../workers/features.ts';
import { APIS, type Script } from '../support/provider.ts';
import { ask, mocked, saying, serve } from './setup.ts';

type Routes = Record<string, object | undefined>;

async function startedOn(routes: Routes, extra: object = {}) {
  const state = { isUp: !('isDown' in routes) };
  const { url, seen } = await serve(({ url: path }, response) => {
    if (!state.isUp) return response.destroy();
    if (path === '/v1/chat/completions') return response.end(saying('openai-compatible', 'Hi'));
    // Ollama lists a model only once it is loaded.
    if (path === '/api/generate') routes['/api/ps'] = { models: [{ name: 'qwen3:latest', context_length: 4096 }] };
    return response.writeHead(routes[path] ? 200 : 404).end(JSON.stringify(routes[path]));
  });
  const fetch = { provider: 'openai-compatible', model: 'qwen3', baseUrl: `${url}/v1`, price: { input: 0, output: 0 } };
  const settings = resolveConfig({ models: { fetch: { ...fetch, ...extra } } }, {});
  const warnings: string[] = [];
  await checkModels(settings, { ...SILENT, warn: (_, line) => void warnings.push(line) });
  const [configured] = modelsIn(settings);
  if (!configured) throw new Error('No model');
  return { configured, warnings, seen, state };
}

const listing = (members: object) => ({ '/v1/models': { data: [{ id: 'qwen3', ...members }] } });
const ollama = () => ({ ...listing({ owned_by: 'library' }), '/api/ps': { models: [] }, '/api/generate': {} });
const props = { '/props?model=qwen3': { default_generation_settings: { n_ctx: 4096 } } };

test.each([
  ['OLLAMA_CONTEXT_LENGTH', ollama()],
  ['--ctx-size', { ...listing({ owned_by: 'llamacpp' }), ...props }],
  ['--max-model-len', listing({ max_model_len: 4096 })],
])("a server's smaller window is kept to, and start-up names %s", async (setting, routes) => {
  const { configured, warnings, seen } = await startedOn(routes);
  expect(configured.contextWindow).toBe(4096);
  expect(warnings).toEqual([expect.stringMatching(new RegExp(`4096 tokens.*${setting}`))]);
  await ask(configured.model);
  expect(JSON.parse(seen.at(-1)?.body ?? '').max_tokens).toBe(1024);
});

test.each([
  [listing({ max_model_len: 32_768 }), 8000],
  [{}, 8000],
])('a window that fits, or is not told, stays as configured', async (routes, contextWindow) => {
  const { configured, warnings } = await startedOn(routes, { contextWindow });
  expect([configured.contextWindow, warnings]).toEqual([contextWindow, []]);
});

test('Ollama is not sent what it would truncate, even if it was down at the start', async () => {
  const { configured, warnings, seen, state } = await startedOn({ ...ollama(), isDown: {} });
  expect(warnings).toEqual([expect.stringContaining('could not be asked for its window')]);
  state.isUp = true;
  await expect(ask(configured.model, { system: 'word '.repeat(5000) })).rejects.toMatchObject({
    code: 'context_too_long',
    unbilled: true,
    message: expect.stringContaining('OLLAMA_CONTEXT_LENGTH'),
  });
  expect(seen.map(({ url }) => url)).not.toContain('/v1/chat/completions');
});

test('start-up and doctor name a model with no price, and the line to add', async () => {
  const { configured, warnings } = await startedOn({}, { price: undefined });
  const line = expect.stringContaining("model: 'qwen3', price: { input: …, output: … }");
  expect(warnings).toEqual([line]);
  expect(await checkModel(configured, {})).toMatchObject([{ status: 'ok' }, { status: 'note', fix: line }]);
});

const CALL = { thinking: true, calls: [{ name: 'get_code', arguments: { locker: 'B7' } }] };
const able: Script = ({ text }, index) => (index === 0 ? CALL : { text: `It is ${/"(\d{3})"/.exec(text)?.[1]}.` });

async function liveCheck(...[api, script]: Parameters<typeof mocked>) {
  const { provider } = await mocked(api, script);
  return checkModel(modelOptions.parse(provider.model(api, { price: { input: 1, output: 1 } })), { live: true });
}

test.each(APIS)('doctor --live makes a round trip through %s', async (api) => {
  expect(await liveCheck(api, able)).toMatchObject([
    { status: 'ok', detail: expect.stringContaining('reads its result') },
  ]);
});

test.each([
  [[{ text: 'I cannot.' }], 'made no valid tool call', 'chat template'],
  [[CALL, { text: 'Hello!' }], 'ignores the result', 'chat template'],
  [[{ status: 401 }], 'HTTP 401', 'key or token'],
])('doctor --live tells what went wrong with %j', async (answers, detail, fix) => {
  expect(await liveCheck('openai-compatible', answers)).toEqual([
    { status: 'failed', detail: expect.stringContaining(detail), fix: expect.stringContaining(fix) },
  ]);
});
