import { expect, test } from 'vitest';
import { TransportError } from '../../index.ts';
import { collect, eventsOf } from '../support/audit.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool, throws } from '../support/stubs.ts';
import { latch } from '../support/waiting.ts';

const provider = await useProvider();
const bridle = await useHarness(
  {
    models: { fetch: provider.model('anthropic') },
    tools: [stubTool('look', { tier: 'read' }), stubTool('pay', { tier: 'irreversible' })],
  },
  // It has the name of the default tenant's admin, so that only the tenant tells them apart.
  { actors: [{ tenant: 'rival', id: 'admin', role: 'admin' }] },
);
const rival = bridle.as('admin');

test("another tenant's admin can neither see nor touch a session, a proposal or a dead letter", async () => {
  const broken = stub({ run: throws(new TransportError('Lost')) });
  const { id } = await bridle.run(provider.script([propose('pay', stub().args), call('look', broken.args)]).input);
  const [proposal, letter] = [await bridle.proposal(id), await bridle.deadLetter(id)];
  const before = await bridle.events(id);

  const { sessions, proposals, deadLetters } = rival;
  const attempts = [
    ...(['get', 'messages', 'events', 'replay', 'stop', 'suspend', 'resume', 'close'] as const).map((name) =>
      sessions[name](id),
    ),
    collect(sessions.stream(id)),
    sessions.send(id, { input: 'Hello' }),
    sessions.create({ parentSessionId: id }),
    proposals.get(proposal.id),
    proposals.decide(proposal.id, { decision: 'approve', digest: proposal.digest }),
    deadLetters.get(letter.id),
    deadLetters.resolve(letter.id, { action: 'skip' }),
  ];
  const statuses = await Promise.all(attempts.map((attempt) => attempt.catch(({ status }) => status)));
  expect(statuses).toEqual(attempts.map(() => 404));
  expect((await sessions.list()).items.map((session) => session.id)).not.toContain(id);
  for (const list of [proposals.list, deadLetters.list]) expect((await list({ sessionId: id })).items).toEqual([]);
  expect(await bridle.events(id)).toEqual(before);
});

test('sessions of two tenants that run at once on one worker, under one Idempotency-Key, share nothing', async () => {
  const bothRunning = latch();
  const job = stub({
    run(count, { tenant }) {
      if (count === 2) bothRunning.open();
      return bothRunning.opened.then(() => `stock of ${tenant}`);
    },
  });
  const scripts = [0, 1].map(() => provider.script(call('look', job.args), 'Done.'));
  const sessions = await Promise.all(
    [bridle.admin, rival].map((client, index) =>
      client.sessions.create({ input: scripts[index].input, wait: true }, { idempotencyKey: 'same' }),
    ),
  );

  expect(sessions.map(({ tenant }) => tenant)).toEqual(['default', 'rival']);
  expect(scripts.map((script) => script.results())).toEqual([['[e2] stock of default'], ['[e2] stock of rival']]);
});

test('neither written nor learned memories cross tenants', async () => {
  const subject = { id: 'c-1' };
  const ask = async (client, ...steps) => {
    const input = `radishes ${provider.script(...steps).input}`;
    const { id } = await client.sessions.create({ input, subject, wait: true });
    return (await eventsOf(client, id)).find(({ type }) => type === 'agent.context_primed').data.memories;
  };
  await bridle.admin.memories.write({ items: [{ text: 'Radishes cost 3' }] });
  await ask(bridle.admin, call('look', stub().args), 'Done.');

  expect(await ask(bridle.admin, 'Hello.')).toHaveLength(2);
  expect(await ask(rival, 'Hello.')).toEqual([]);
  expect((await rival.memories.recall({ query: 'radishes' })).items).toEqual([]);
});
