import { describe, expect, test } from 'vitest';
import { withoutThinking } from '../../core/session/masks.ts';
import type { Message } from '../../core/types/transcript.ts';
import { modelOptions } from '../../models/options.ts';
import { APIS } from '../support/provider.ts';
import { ask, exchangeOf, HELLO, mocked } from './setup.ts';
import { signatureOf } from './wire-streams.ts';

const THOUGHTFUL = { thinking: true, text: 'Looking.', calls: [{ name: 'a', arguments: { n: 1 } }, { name: 'b' }] };
const signature = signatureOf(0);

const CLAUDE_REPLY = [
  {
    role: 'assistant',
    content: [
      { type: 'thinking', thinking: 'Let me see.', signature },
      { type: 'redacted_thinking', data: signature },
      { type: 'text', text: 'Looking.' },
      { type: 'tool_use', id: 'call_0_0', input: { n: 1 } },
      { type: 'tool_use', id: 'call_0_1' },
    ],
  },
];

const OWN_REPLY = {
  anthropic: CLAUDE_REPLY,
  bedrock: CLAUDE_REPLY,
  gemini: [
    {
      role: 'model',
      parts: [
        { text: 'Looking.' },
        { functionCall: { id: 'call_0_0', args: { n: 1 } }, thoughtSignature: signature },
        { functionCall: { id: 'call_0_1' } },
      ],
    },
  ],
  openai: [
    { type: 'reasoning', id: 'rs_0', summary: [], encrypted_content: signature },
    { type: 'message', id: 'msg_0', phase: 'commentary', content: [{ type: 'output_text', text: 'Looking.' }] },
    { type: 'function_call', id: 'fc_0_0', call_id: 'call_0_0', arguments: '{"n":1}' },
  ],
  'openai-compatible': [
    { content: 'Looking.', tool_calls: [{ extra_content: { google: { thought_signature: signature } } }, {}] },
  ],
};

describe.each(APIS)('%s', (api) => {
  test('opaque parts go back to their own model alone, across a switch and back', async () => {
    const { model, provider } = await mocked(api, [THOUGHTFUL]);
    const messages = [HELLO, ...exchangeOf(model, await ask(model))];

    for (const other of APIS) {
      await ask(modelOptions.parse(provider.model(other, { model: 'other' })).model, { messages });
      const { body, entries } = provider.requests.at(-1) ?? {};
      expect(entries?.map(({ kind }) => kind)).toEqual(['user', 'assistant', 'call', 'call', 'result', 'result']);
      expect(JSON.stringify(body)).not.toMatch(/sig\+|msg_|fc_|phase/);
    }

    await ask(model, { messages });
    const { body } = provider.requests.at(-1) ?? {};
    expect((body?.messages ?? body?.input ?? body?.contents)?.slice(1, 1 + OWN_REPLY[api].length)).toMatchObject(
      OWN_REPLY[api],
    );
  });

  test('takes back a reply whose thinking compaction removed', async () => {
    const { model } = await mocked(api, [THOUGHTFUL]);
    const messages = [HELLO, ...exchangeOf(model, await ask(model))].map(withoutThinking);
    await expect(ask(model, { messages })).resolves.toMatchObject({ stop: 'complete' });
  });

  test('drops reasoning that nothing follows', async () => {
    const { model } = await mocked(api, [{ thinking: true, stop: 'length' }]);
    expect((await ask(model)).parts).toEqual([]);
  });

  test('a longer transcript leaves the earlier request as it was', async () => {
    const { model, provider } = await mocked(api, () => THOUGHTFUL);
    const request = { system: 'Be brief.', tools: [], messages: [HELLO] };
    for (let round = 0; round < 3; round++) request.messages.push(...exchangeOf(model, await ask(model, request)));
    const [, earlier, later] = provider.requests.map(({ body }) => JSON.stringify(body));
    const marker = ',"cache_control":{"type":"ephemeral"}}]}]}';
    expect(later?.startsWith(earlier?.replace(marker, '}]}]}').slice(0, -2) ?? '?')).toBe(true);
  });

  test('follows a change of system prompt under the same tools', async () => {
    const { model, provider } = await mocked(api, []);
    const tools = [{ name: 'a', description: '', inputSchema: {} }];
    for (const system of ['One', 'Two', '']) await ask(model, { system, tools });
    expect(provider.requests.map(({ entries }) => entries[0]?.text)).toEqual(['One', 'Two', 'Hello']);
  });

  test('concurrent requests never share bytes', async () => {
    const { model, provider } = await mocked(api, []);
    const texts = [...'abcdefgh'].map((letter, index) => letter.repeat(index % 2 ? 10 : 5_000_000));
    const send = async (text: string) => {
      for (let round = 0; round < 2; round++) await ask(model, { messages: [{ role: 'user', text }] });
    };
    await Promise.all(texts.map(send));
    const received = provider.requests.map(({ entries }) => texts.indexOf(entries[0]?.text ?? ''));
    expect(received.sort()).toEqual(texts.flatMap((_, index) => [index, index]));
  });

  test('the mock refuses what the service would', async () => {
    const { model } = await mocked(api, []);
    const calling = (id: string): Message => ({
      role: 'assistant',
      origin: '',
      parts: [{ type: 'call', id, name: 'a', arguments: '{}' }],
    });
    await expect(ask(model, { messages: [HELLO, calling('c1'), HELLO] })).rejects.toThrow('no result for call c1');
    await expect(ask(model, { messages: [HELLO, calling('c:1')] })).rejects.toThrow('invalid or repeated id');
    await expect(ask(model, { tools: [{ name: 'a.b', description: '', inputSchema: {} }] })).rejects.toThrow('name');
  });
});

test('an OpenAI conversation keeps a cache key of its own', async () => {
  const { model, provider } = await mocked('openai', []);
  await ask(model, { messages: [{ ...HELLO }, ...exchangeOf(model, await ask(model)), HELLO] });
  await ask(model, { messages: [{ role: 'user', text: 'Another' }] });
  const [first, second, other] = provider.requests.map(({ body }) => body.prompt_cache_key);
  expect([second, other]).toEqual([first, expect.stringMatching(/^[\w-]{1,64}$/)]);
  expect(other).not.toBe(first);
});

describe.each(['anthropic', 'bedrock'] as const)('%s', (api) => {
  test('puts all results in one user message ahead of its text, and sets three breakpoints', async () => {
    const { model, provider } = await mocked(api, [THOUGHTFUL]);
    const messages = [HELLO, ...exchangeOf(model, await ask(model)), HELLO];
    messages[3] = { role: 'tool', callId: 'call_0_1', name: 'b', text: 'Not found', isError: true };
    const tools = ['a', 'b'].map((name) => ({ name, description: name, inputSchema: {} }));
    await ask(model, { system: 'Be brief.', tools, messages });

    const { body } = provider.requests[1] ?? {};
    expect(body?.messages?.slice(2)).toMatchObject([
      { role: 'user', content: [{ type: 'tool_result' }, { type: 'tool_result', is_error: true }, { type: 'text' }] },
    ]);
    expect(JSON.stringify(body).match(/cache_control/g)).toHaveLength(3);
    const end = api === 'bedrock' ? body?.messages?.at(-1)?.content?.at(-1) : body;
    expect(end).toHaveProperty('cache_control', { type: 'ephemeral' });
  });

  test('sends no block of white space alone', async () => {
    const { model } = await mocked(api, [{ text: '\n\n', calls: [{ name: 'a' }] }, { text: ' ' }]);
    const messages = [HELLO, ...exchangeOf(model, await ask(model)), ...exchangeOf(model, await ask(model))];
    await expect(ask(model, { messages: [...messages, { role: 'user', text: ' ' }] })).resolves.toBeDefined();
  });
});

test.each(APIS)('%s is sent an image ahead of its text', async (api) => {
  const { provider, model } = await mocked(api, []);
  await ask(model, { messages: [{ ...HELLO, images: [{ mediaType: 'image/jpeg', base64: 'AAAA' }] }] });
  expect(provider.requests[0].entries).toEqual([
    { kind: 'image', text: 'data:image/jpeg;base64,AAAA' },
    { kind: 'user', text: 'Hello' },
  ]);
});
