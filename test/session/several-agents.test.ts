import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { agentTool, handoffTool, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { resolveConfig } from '../../workers/features.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';

const provider = await useProvider();
const models = { fetch: provider.model('anthropic'), judge: scriptedModel([]) };
const common = { description: 'A tool', input: z.object({}) };
const to = (agent) => handoffTool(agent, { description: `For ${agent}` });
const waive = vi.fn((_, { context }) => `Waived for ${context.page}`);
const unwaive = vi.fn();
const runTurn = vi.fn(async () => 'Hello.');
const adapter = { runtime: 'plain', restore: async () => ({ runTurn, snapshot: async () => null, close() {} }) };
const bridle = await useHarness({
  models,
  audiences: { operator: { approval: 'background' } },
  agents: {
    triage: {
      instructions: 'You sort requests.',
      tools: [
        tool({ ...common, name: 'patient', tier: 'read', private: { age: 'AGE' }, run: () => ({ age: 47 }) }),
        to('billing'),
        to('staff'),
        to('guest'),
        agentTool('billing', {
          description: 'Finds a balance.',
          input: z.object({ account: z.string() }),
          output: z.object({ cents: z.int(), note: z.string().optional() }),
        }),
      ],
    },
    billing: {
      instructions: ({ context }) => `You do billing, on ${context.page}.`,
      guardrails: { input: [(text) => !text.includes('forbidden')] },
      tools: [
        to('triage'),
        tool({ ...common, name: 'balance', tier: 'read', run: (_, { subject }) => ({ of: subject.id, cents: 4170 }) }),
        tool({ ...common, name: 'waive', tier: 'irreversible', run: waive, undo: unwaive }),
      ],
    },
    guest: { guest: { adapter } },
    staff: { instructions: 'You help staff.', serves: ['operator'] },
  },
});
const asked = { agent: 'triage', subject: { id: 'u1' }, context: { page: 'invoices' } };

test('the other agent answers in the same turn, with its own prompt and tools, and keeps the session', async () => {
  const script = provider.script(call('transfer_to_billing'), call('balance'), 'It is 4170 cents [e3].');
  const session = await bridle.run(script.input, asked);
  expect(session).toMatchObject({
    agent: 'triage',
    currentAgent: 'billing',
    reply: { verified: true },
    usage: { toolCalls: 2 },
  });
  const [before, after] = script.requests;
  expect(before.tools).not.toContain('balance');
  expect(after.tools).toEqual(expect.arrayContaining(['balance', 'transfer_to_triage']));
  expect(JSON.stringify(after.body.system)).toMatch(/^(?!.*You sort).*You do billing, on invoices/);
  expect(after.text.split(script.input)).toHaveLength(2);

  const next = provider.script('Hello.');
  await bridle.say(session.id, next.input);
  expect(next.requests[0].tools).toContain('balance');
});

test('a tool replay follows a hand-off', async () => {
  const steps = [call('transfer_to_billing'), call('balance'), 'It is 4170 cents [e3].'];
  const { id } = await bridle.run(provider.script(...steps, ...steps).input, asked);
  expect(await bridle.admin.sessions.replay(id, 'tool_replay')).toMatchObject({ verdict: 'identical' });
});

test("the other agent's guardrails see the message", async () => {
  const { turn } = await bridle.run(`${provider.script(call('transfer_to_billing')).input} forbidden`, asked);
  expect(turn.failure).toBe('guardrail');
});

test('a reply hands off once, and agents cannot pass a request round for ever', async () => {
  const [there, back] = [call('transfer_to_billing'), call('transfer_to_triage')];
  const script = provider.script([there, call('transfer_to_staff')], back, there, back, there, back, 'Sorry.');
  const { id, currentAgent } = await bridle.run(script.input, asked);
  const refusals = await bridle.data(id, 'agent.tool_refused');
  expect(refusals.map(({ detail }) => detail)).toEqual([
    'It already goes to billing.',
    expect.stringContaining('too often'),
  ]);
  expect(currentAgent).toBe('billing');
});

test('a proposal that outlasts a hand-off runs, and is undone, as the agent and in the context that made it', async () => {
  const script = provider.script(
    call('transfer_to_billing'),
    propose('waive', {}),
    call('transfer_to_triage'),
    'It waits.',
    'It is settled.',
  );
  const { id, currentAgent } = await bridle.run(script.input, asked);
  expect([currentAgent, (await bridle.proposal(id)).agent]).toEqual(['triage', 'billing']);
  const { id: proposalId } = await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  expect(waive).toHaveLastReturnedWith('Waived for invoices');
  await bridle.reviewer.proposals.undo(proposalId, {});
  await vi.waitFor(() => expect(unwaive).toHaveBeenCalled(), 10_000);
});

test('a guest that is handed the conversation is given the request', async () => {
  const script = provider.script(call('transfer_to_guest'));
  expect((await bridle.run(script.input, asked)).reply.text).toBe('Hello.');
  expect(runTurn).toHaveBeenCalledWith(expect.stringContaining(script.input));
});

test('a customer is offered no agent that does not serve customers', async () => {
  const script = provider.script('Hello.');
  await bridle.run(script.input, { ...asked, audience: 'customer' });
  expect(script.requests[0].tools).toContain('transfer_to_billing');
  expect(script.requests[0].tools).not.toContain('transfer_to_staff');
});

test("a named agent is a typed tool: its own tools, the same subject and context, and the caller's budget", async () => {
  const ofChild = provider.script(call('balance'), '{"cents":"many"}', '{"cents":4170}');
  const script = provider.script(call('ask_billing', { account: ofChild.input }), 'It is 4170 cents [e2].');
  const { id, reply, currentAgent } = await bridle.run(script.input, asked);
  expect(ofChild.requests[0].tools).not.toContain('transfer_to_triage');
  expect(ofChild.requests[0].text).toContain('on invoices');
  expect(ofChild.results()).toEqual(['[e2] {"of":"u1","cents":4170}']);
  expect(script.results()).toEqual(['[e2] {"cents":4170}']);
  expect([currentAgent, reply.evidence[0].kind]).toEqual(['triage', 'tool_result']);
  const [{ childId, spent }] = await bridle.data(id, 'agent.child_returned');
  expect(spent.steps).toBe(ofChild.requests.length);
  expect((await bridle.auditor.sessions.get(childId)).agent).toBe('billing');
});

test('a short private value stays masked on its way to a named agent and back', async () => {
  const ofChild = provider.script(call('balance'), '{"cents":4170,"note":"aged AGE_001"}');
  const script = provider.script(
    call('patient'),
    call('ask_billing', { account: `${ofChild.input} aged AGE_001` }),
    'Done.',
  );
  const { id } = await bridle.run(script.input, asked);
  expect(ofChild.saw('user').join()).toContain('aged AGE_001');
  expect((await bridle.data(id, 'agent.tool_returned')).at(-1)).toMatchObject({
    ok: true,
    text: expect.stringContaining('aged 47'),
  });
  expect([...script.results(), ...ofChild.saw('user')].join()).not.toMatch(/(?<![\d:-])47(?![\d:])/);
});

test.each([
  [to('nobody'), 'names the agent "nobody". There are only default'],
  [agentTool('nobody', { description: 'Helps' }), 'names the agent "nobody"'],
  [to('default'), 'hands off to the agent that has it'],
])('a config with a wrong agent is refused: %#', (each, message) => {
  expect(() => resolveConfig({ models, tools: [each] }, {})).toThrow(message);
});
