import { expect, onTestFinished, test } from 'vitest';
import { ownHarness, TestHarness } from '../support/harness.ts';
import { newHome, ON_POSTGRES } from '../support/installation.ts';
import { propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { never, until } from '../support/waiting.ts';
import { watch } from '../support/watch.ts';

const provider = await useProvider();
const config = { models: { fetch: provider.model('anthropic') }, tools: [stubTool('pay', { tier: 'irreversible' })] };

test.runIf(ON_POSTGRES)('two harnesses on one database act as one', async () => {
  const one = await ownHarness(config);
  const installation = { env: one.installation.env, home: await newHome(), remove: async () => {} };
  const two = await TestHarness.start(config, { installation });
  onTestFinished(() => two.close());
  const both = [one, two];

  const job = stub();
  const input = provider.script(propose('pay', job.args), 'Paid.').input;
  const [{ id }, same] = await Promise.all(
    both.map(({ operator }) => operator.sessions.create({ input, wait: true }, { idempotencyKey: 'once' })),
  );
  expect(same.id).toBe(id);

  const { id: proposalId, digest } = await two.proposal(id);
  const decisions = await Promise.allSettled(
    both.map(({ reviewer }) => reviewer.proposals.decide(proposalId, { decision: 'approve', digest })),
  );
  expect(decisions.map(({ reason }) => reason?.code).sort()).toEqual(['already_decided', undefined]);
  await one.reaches(id, 'idle');
  expect(job.runs).toHaveLength(1);

  const replies = Array.from({ length: 10 }, (_, index) => `Reply ${index}.`);
  const turns = await Promise.all(replies.map((text, index) => both[index % 2].say(id, provider.script(text).input)));
  expect(turns.map(({ reply }) => reply?.text)).toEqual(replies);

  // Whichever of the two runs the model call, each must show its text and be able to stop it.
  for (const harness of both) {
    const script = provider.script({ text: 'Hel', holdAfterText: never });
    const streaming = await one.begin(script.input);
    const screen = watch(harness.operator, streaming);
    await until(() => screen.text() === 'Hel');
    await harness.operator.sessions.stop(streaming);
    await script.requests[0].closed;
  }
});
