// What a provider was sent is fixed by the record, whatever the wording of the release that reads it.
import { expect, onTestFinished, test } from 'vitest';
import { scriptedModel } from '../../testing/index.ts';
import { RULEBOOK } from '../../workers/features.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';

const ADDRESS = 'odile.marchetti@example.org';
const provider = await useProvider();
const bridle = await useHarness({
  models: { fetch: provider.model('anthropic'), judge: scriptedModel([]) },
  tools: [stubTool('look', { tier: 'read' }), stubTool('pay', { tier: 'irreversible' })],
});
await bridle.admin.memories.write({
  items: [{ text: `The quince supplier can be reached at ${ADDRESS} on weekdays.` }],
});

/** A session that was primed with the address, has had an error that holds it, and waits for a reviewer. */
async function waiting(...later) {
  const failing = stub({ run: () => Promise.reject(new Error(`${ADDRESS} is unknown`)) });
  const proposing = { thinking: true, calls: [propose('pay', stub().args)] };
  const script = provider.script(call('look', failing.args), proposing, ...later);
  const { id } = await bridle.run(`Pay the quince supplier ${script.input}`);
  const seqs = (await bridle.events(id)).filter(({ type }) => type === 'agent.model_requested').map(({ seq }) => seq);
  const sent = () => Promise.all(seqs.map((seq) => bridle.auditor.sessions.modelRequest(id, seq)));
  return { id, script, sent };
}

function expectMasked({ requests }) {
  for (const { text } of requests) expect(text).not.toMatch(/odile|marchetti|example\.org/);
  expect(requests.at(-1).text).toContain('reached at EMAIL_001 on weekdays');
}

test('a release that rewords every phrase leaves what was sent as it was, and uses its own from the next turn', async () => {
  const { id, script, sent } = await waiting('Thank you.', call('nothing'), 'Thank you.');
  const before = await sent();
  const released = { ...RULEBOOK.wording };
  onTestFinished(() => void Object.assign(RULEBOOK.wording, released));
  for (const key of Object.keys(RULEBOOK.wording))
    RULEBOOK.wording[key] = `Reworded, at more length: ${RULEBOOK.wording[key]}`;
  await bridle.restart();

  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  expect(script.requests[2].text).not.toContain('Reworded');
  await bridle.say(id, `Thanks ${script.input}`);
  expect(script.results().at(-1)).toMatch(/^Reworded, at more length: Refused/);
  expectMasked(script);
  expect(await sent()).toEqual(before);
  expect(before.map(({ exact }) => exact)).toEqual([true, true]);
});

test('a mask that was made for other text is not applied, and the request says that it cannot be rebuilt', async () => {
  await bridle.restart();
  const { id, script, sent } = await waiting('Thank you.');
  const [{ manifestId }] = await bridle.data(id, 'agent.context_primed');
  const reword = (from: string, to: string) => (_, database) =>
    database.query('update bridle.knowledge set content = replace(content::text, $2, $3)::json where key = $1', [
      manifestId,
      from,
      to,
    ]);
  bridle.tampered.add(id);
  await bridle.restart({ whileDown: reword('Memories that may help', 'Some memories that might help') });

  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  expectMasked(script);
  expect(script.requests.at(-1).text).not.toContain('"thinking"');
  expect(await sent()).toMatchObject([1, 2].map(() => ({ exact: false, messages: [] })));
  const last = (await bridle.events(id)).findLast(({ type }) => type === 'agent.model_requested');
  expect(await bridle.auditor.sessions.modelRequest(id, last.seq)).toMatchObject({ exact: true });

  await bridle.restart({ whileDown: reword('Some memories that might help', 'Memories that may help') });
  const { verdict, diff } = await bridle.auditor.sessions.replay(id);
  expect([verdict, diff[0]]).toMatchObject([
    'diverged',
    { seq: last.seq, detail: expect.stringContaining('other text') },
  ]);
});

test("what follows a short result, such as a reviewer's edit, is masked too", async () => {
  const { args } = stub();
  const script = provider.script(propose('pay', args), 'Thank you.');
  const { id } = await bridle.run(script.input);
  const { id: proposalId, digest } = await bridle.proposal(id);
  await bridle.reviewer.proposals.decide(proposalId, {
    decision: 'approve',
    digest,
    args: { ...args, customer: ADDRESS },
  });
  await bridle.reaches(id, 'idle');
  expect(script.results()).toEqual([expect.stringContaining('"customer":"EMAIL_001"')]);
});
