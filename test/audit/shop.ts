// An agent whose sessions have something of everything, and a harness whose database a test can reach while it runs.
import { vi } from 'vitest';
import { type Config, TransportError } from '../../index.ts';
import * as stores from '../../store/index.ts';
import { TestHarness } from '../support/harness.ts';
import { call, propose, type useProvider } from '../support/scripts.ts';
import { stub, stubTool, throws } from '../support/stubs.ts';
import { until } from '../support/waiting.ts';

type Provider = Awaited<ReturnType<typeof useProvider>>;

export const shop = (provider: Pick<Provider, 'model'>): Config => ({
  models: { fetch: provider.model('openai-compatible') },
  tools: [
    stubTool('look', { tier: 'read', retry: { attempts: 1 } }),
    stubTool('pay', {
      tier: 'irreversible',
      requires: [{ tool: 'look', same: ['id'] }],
      autoApprove: 'args.cents < 100',
    }),
    stubTool('mail', { tier: 'egress', recipients: ['customer'], autoApprove: 'true' }),
  ],
  egress: { allow: ['@example.com'], perHour: 1 },
  limits: { stepsPerRun: 8 },
});

export async function startOpenHarness(...args: Parameters<typeof TestHarness.start>) {
  const openStore = vi.spyOn(stores, 'openStore');
  const bridle = await TestHarness.start(...args);
  const [database] = openStore.mock.lastCall;
  const store: stores.Store = await openStore.mock.results.at(-1).value;
  openStore.mockRestore();
  return { bridle, database, store };
}

/**
 * Parallel calls, a dead letter, compaction, an approval and continue-as-new. `word` is wherever a person, a model or a
 * tool can write. The session is left idle.
 */
export async function eventfulSession(bridle: TestHarness, provider: Provider, word: string, session = {}) {
  const order = {
    ...stub({ run: () => `Order of ${word}, ${word}@example.com. ${'Crates. '.repeat(200)}` }).args,
    customer: word,
  };
  const down = stub({ run: throws(new TransportError(word)) }).args;
  const script = provider.script(
    [call('look', order), call('look', stub().args)],
    call('look', down),
    { status: 400, error: { code: 'context_length_exceeded' } },
    `Summary: an order of ${word} was found.`,
    propose('pay', { ...order, cents: 500 }, ['e2']),
    `The order of ${word} is paid [e2].`,
  );
  const identity = { subject: { id: word }, metadata: { note: word }, correlationId: word, ...session };
  const id = await bridle.begin(`Remember that ${word} likes quinces ${script.input}`, identity);
  await bridle.reviewer.deadLetters.resolve((await bridle.deadLetter(id)).id, { action: 'skip', reason: word });
  const { id: proposalId, digest } = await bridle.proposal(id);
  await bridle.reviewer.proposals.decide(proposalId, { decision: 'approve', digest, reason: word });
  await until(async () => (await bridle.auditor.sessions.get(id)).turn?.state === 'replied');
  return { id, proposalId, order };
}

/** Closes the session, and waits until the archive has the last run of its workflow. */
export async function closeAndArchive(bridle: TestHarness, id: string): Promise<void> {
  await bridle.operator.sessions.close(id);
  await bridle.temporal.workflow.getHandle(id).result();
  const query = `WorkflowId = '${id}' AND ExecutionStatus = 'Completed'`;
  await until(async () => (await bridle.temporal.workflow.count(query)).count);
  await bridle.admin.audit.upkeep();
}
