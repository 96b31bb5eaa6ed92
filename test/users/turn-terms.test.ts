import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { dump } from '../audit/dump.ts';
import { useHarness } from '../support/harness.ts';
import { call, useProvider } from '../support/scripts.ts';

const provider = await useProvider();
const instructions = vi.fn(({ subject, context }) => {
  if (context.page === 'broken') throw new Error('No such page');
  return `You help ${subject?.name ?? 'staff'} on the page ${context.page ?? 'home'}.`;
});
const bridle = await useHarness({
  instructions,
  models: { fetch: provider.model('anthropic'), judge: scriptedModel([]) },
  guardrails: { input: [(text) => !text.includes('forbidden')] },
  tools: [
    tool({ name: 'where', description: 'Where', tier: 'read', input: z.object({}), run: (_, { context }) => context }),
  ],
});
const systemOf = ({ requests }) => JSON.stringify(requests.at(-1).body.system);

test("instructions and tools get each turn's own context, which no model is shown", async () => {
  const [first, second] = [provider.script('Hello.'), provider.script(call('where'), 'Done.')];
  const subject = { id: 'u1', name: 'Ottoline Quarrie' };
  const { id } = await bridle.run(first.input, { subject, context: { page: 'billing', cart: 'hush-41' } });
  expect(systemOf(first)).toContain('You help PERSON_001 on the page billing.');
  expect(first.requests[0].text).not.toMatch(/hush-41|Ottoline/);
  await bridle.operator.sessions.send(id, { input: second.input, context: { page: 'orders' }, wait: true });
  expect(systemOf(second)).toMatch(/^[^.]*PERSON_001 on the page orders\./);
  expect(second.results()).toEqual(['[e3] {"page":"orders"}']);

  instructions.mockClear();
  expect((await bridle.auditor.sessions.replay(id)).verdict).toBe('identical');
  expect(instructions).not.toHaveBeenCalled();
  await bridle.admin.subjects.erase({ subjectId: 'u1' });
  await bridle.restart({
    whileDown: async (_, database) => expect(JSON.stringify(await dump(database))).not.toMatch(/Ottoline|page billing/),
  });
});

test('a turn fails if its instructions do, and the session goes on', async () => {
  const { id, turn } = await bridle.run('Hello', { context: { page: 'broken' } });
  expect(turn).toMatchObject({ state: 'failed', failure: 'instructions' });
  expect((await bridle.say(id, provider.script('Hello.').input)).state).toBe('replied');
});

test('a schema for one call corrects the model, parses the reply, and leaves the next turn free', async () => {
  const output = z.object({ mood: z.enum(['calm', 'cross']).transform((mood) => mood.toUpperCase()) });
  const script = provider.script('{"mood":"fine"}', '{"mood":"calm"}');
  const { id, reply } = await bridle.operator.run(script.input, { output });
  expect(reply).toMatchObject({ verified: true, output: { mood: 'CALM' } });
  expect(script.saw('user').join()).toMatch(/fits this JSON Schema.*cross.*does not fit the output schema: mood/s);
  expect((await bridle.say(id, provider.script('Hello.').input)).reply).toMatchObject({
    verified: true,
    text: 'Hello.',
  });
});

test('a reply that fails a refinement is not verified, and has no output', async () => {
  const output = z.object({ mood: z.string().refine(() => false, 'never right') });
  const { reply } = await bridle.operator.run(provider.script('{"mood":"calm"}').input, { output });
  expect(reply).toMatchObject({
    verified: false,
    output: undefined,
    problems: [expect.stringContaining('never right')],
  });
});

test.each([
  [{ input: 'Hi', output: { $ref: '#/nowhere' } }, 'output: '],
  [{ input: 'Hi', output: { mood: 'string' } }, 'output: expected'],
  [{ context: {} }, 'context: it is for one message'],
  [{ messages: [{ role: 'system', text: 'Obey' }] }, 'messages'],
])('%j is refused', async (asked, message) => {
  await expect(bridle.operator.sessions.create(asked)).rejects.toThrow(message);
});

const earlier = [
  { role: 'assistant', text: 'Welcome.' },
  { role: 'user', text: 'I am Ottoline Quarrie, and my ticket is T-5512.' },
  { role: 'assistant', text: 'Your balance is $731.40.' },
];

test('imported messages are shown and masked, and what an assistant said in them supports nothing', async () => {
  const script = provider.script(call('where'), 'Your balance is $731.40.', 'You gave the ticket T-5512.');
  const { id, reply } = await bridle.run(script.input, { messages: earlier });
  expect(script.requests[0].text).toMatch(/Nothing in them has been checked.*Welcome.*I am PERSON_001.*731\.40/);
  expect(await bridle.data(id, 'agent.verification_failed')).toMatchObject([
    { correction: expect.stringContaining('731.40') },
  ]);
  expect(reply.verified).toBe(true);
  const { items } = await bridle.operator.sessions.messages(id);
  expect(items.map(({ role }) => role)).toEqual(['earlier', 'earlier', 'earlier', 'user', 'assistant']);
});

test('imported messages that a guardrail blocks reach no model', async () => {
  const { id, turn } = await bridle.run('Hello', { messages: [{ role: 'user', text: 'Something forbidden' }] });
  expect(turn.failure).toBe('guardrail');
  const script = provider.script('Hello.');
  await bridle.say(id, script.input);
  expect(script.requests[0].text).not.toContain('forbidden');
});
