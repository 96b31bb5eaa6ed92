import { expect, test } from 'vitest';
import { textOf } from '../../core/types/transcript.ts';
import { modelOptions } from '../../models/options.ts';
import { type Answer, APIS, type ProviderRequest } from '../support/provider.ts';
import { ask, exchangeOf, HELLO, mocked, saying, serve } from './setup.ts';
import { sse } from './wire-streams.ts';

async function heard(...[model]: Parameters<typeof ask>) {
  let streamed = '';
  const onText = (delta: string) => {
    streamed += delta;
  };
  return { reply: textOf((await ask(model, {}, { onText })).parts), streamed };
}

const TEXTS = [
  ['<think>They seem rude.</think>\n\nIt has shipped.', 'It has shipped.'],
  ['<thinking>Rude.</thinking>It has <thinking>Sure?</thinking>shipped.', 'It has shipped.'],
  ['<think>They seem', ''],
  ['Write `<think>` and `</think>`', 'Write `<think>` and `</think>`'],
  ['A <think> tag, and 1 <t', 'A <think> tag, and 1 <t'],
] as const;

test.each(APIS)('%s: reasoning between tags is neither streamed nor kept, however it is split', async (api) => {
  const cases = TEXTS.flatMap(([text, visible]) => [[text], [...text]].map((pieces) => ({ pieces, visible })));
  const { model } = await mocked(api, (_, index) => ({ text: cases[index]?.pieces }));
  for (const { visible } of cases) expect(await heard(model)).toEqual({ reply: visible, streamed: visible });
});

test('reasoning with no opening tag is cut from the reply, and from then on held back from the stream', async () => {
  const text = [...'They seem rude.</think>It has shipped.'];
  const { model } = await mocked('openai-compatible', [{ text }, { text }, { text: 'Plain.' }]);
  expect((await heard(model)).reply).toBe('It has shipped.');
  expect(await heard(model)).toEqual({ reply: 'It has shipped.', streamed: 'It has shipped.' });
  expect(await heard(model)).toEqual({ reply: 'Plain.', streamed: 'Plain.' });
});

test("a local server's first reply streams no reasoning either", async () => {
  const { url } = await serve((request, response) =>
    response.end(
      request.url === '/v1/models'
        ? JSON.stringify({ data: [{ id: 'm', max_model_len: 8192 }] })
        : saying('openai-compatible', 'They seem rude.</think>It has shipped.').replace(
            'data: ',
            `${sse([{ choices: [{ delta: { content: 'Hm. ' } }] }])}data: `,
          ),
    ),
  );
  const { model, learnWindow } = modelOptions.parse({
    provider: 'openai-compatible',
    model: 'm',
    baseUrl: `${url}/v1`,
  });
  await learnWindow?.();
  expect(await heard(model)).toEqual({ reply: 'It has shipped.', streamed: 'It has shipped.' });
});

test('reasoning with no opening tag stays back after a bare call, and when the limit cuts it off', async () => {
  const text = [...'They seem rude.</think>It has shipped.'];
  const raw = sse([{ choices: [{ delta: { content: 'They seem' }, finish_reason: 'length' }] }]);
  const { model } = await mocked('openai-compatible', [{ text }, { calls: [{ name: 'get' }] }, { text }, { raw }]);
  await ask(model);
  await ask(model);
  expect((await heard(model)).streamed).toBe('It has shipped.');
  expect(await heard(model)).toEqual({ reply: '', streamed: '' });
});

test("OpenRouter's and vLLM's reasoning goes back, its pieces joined into blocks", async () => {
  const text = (members: object) => ({ type: 'reasoning.text', index: 0, ...members });
  const encrypted = { type: 'reasoning.encrypted', id: 'call_1', data: 'AAA=', format: 'google-gemini-v1', index: 0 };
  const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ delta, finish_reason }] });
  const raw = sse([
    chunk({ reasoning: 'Hm', reasoning_details: [text({ text: 'Hm' })] }),
    chunk({ reasoning: 'm.', reasoning_details: [text({ text: 'm.' }), text({ signature: 'sig' })] }),
    chunk({ reasoning: null, reasoning_details: [text({ text: 'So.' })] }),
    chunk({ content: 'Yes' }, 'stop'),
    chunk({ reasoning_details: [encrypted] }),
  ]);
  const { model, provider } = await mocked('openai-compatible', [{ raw }]);
  await ask(model, { messages: [HELLO, ...exchangeOf(model, await ask(model)), HELLO] });
  expect(provider.requests[1]?.body.messages?.[1]).toEqual({
    role: 'assistant',
    content: 'Yes',
    reasoning: 'Hmm.',
    reasoning_details: [text({ text: 'Hmm.', signature: 'sig' }), text({ text: 'So.' }), encrypted],
  });
});

const BOUND =
  'messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.';

test.each([
  ['anthropic', BOUND],
  ['bedrock', '`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.'],
  ['openai', 'The encrypted content for item rs_0 could not be verified.'],
  ['gemini', 'Corrupted thought signature.'],
] as const)(
  '%s: reasoning that is refused is left out from then on, and later reasoning is not',
  async (api, message) => {
    const script = ({ text }: ProviderRequest): Answer =>
      text.includes('sig+0') ? { status: 400, error: { message } } : { thinking: true, calls: [{ name: 'get' }] };
    const { model, provider } = await mocked(api, script);
    const messages = [HELLO];
    for (let round = 0; round < 3; round++) messages.push(...exchangeOf(model, await ask(model, { messages })));
    expect(provider.requests.map(({ text }) => [...new Set(text.match(/sig\+\d/g))])).toEqual([
      [],
      ['sig+0'],
      [],
      ['sig+2'],
    ]);
  },
);

test('a refusal that dropping reasoning cannot mend is not met twice', async () => {
  const { model, provider } = await mocked('anthropic', [{ status: 400, error: { message: BOUND } }]);
  await expect(ask(model)).rejects.toMatchObject({ code: 'request_rejected' });
  expect(provider.requests).toHaveLength(1);
});
