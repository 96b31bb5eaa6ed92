// Retrying dead letters and resuming sessions by filter.
import { afterAll, expect, test } from 'vitest';
import { TransportError } from '../../index.ts';
import { createProject } from '../cli/bridle.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';

const provider = await useProvider();
const retry = { attempts: 1 };
const NO_ANSWER = new TransportError('No answer');
/** While it is down, a wire fails before it starts, so its outcome is known. */
const ledger = { isDown: false };
const undoable = { snapshot: () => (ledger.isDown ? Promise.reject(NO_ANSWER) : {}), undo: () => 'Recalled' };
const tools = [
  ...['look', 'peek', 'never'].map((name) => stubTool(name, { tier: 'read', retry })),
  stubTool('wire', { tier: 'irreversible', retry, review: { expertise: ['finance'], quorum: 2 }, ...undoable }),
];
const actors = ['ann', 'bob'].map((id) => ({ tenant: 'default', id, role: 'reviewer', expertise: ['finance'] }));
const bridle = await useHarness({ models: { fetch: provider.model('anthropic') }, tools, learn: false }, { actors });
const [ann, bob] = actors.map(({ id }) => bridle.as(id));
const project = await createProject({ BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.admin });
afterAll(() => project.remove());

async function deadCall(tool: string, failures = 1) {
  const job = stub({ run: (attempt) => (attempt > failures ? 'ok' : Promise.reject(NO_ANSWER)) });
  const asked = (tool === 'wire' ? propose : call)(tool, job.args);
  const sessionId = await bridle.begin(provider.script(asked, 'Thanks.', 'Thanks.', 'Thanks.').input);
  if (tool === 'wire') {
    const { id, digest } = await bridle.proposal(sessionId);
    for (const reviewer of [ann, bob]) await reviewer.proposals.decide(id, { decision: 'approve', digest });
  }
  return { job, ...(await bridle.deadLetter(sessionId)) };
}

test('a bulk retry takes only what matches its filter', async () => {
  const [one, two, other] = await Promise.all(['look', 'look', 'peek'].map((tool) => deadCall(tool)));
  for (const filter of [{ kind: 'model' }, { agent: 'other' }, { since: '2999-01-01T00:00:00Z' }] as const) {
    expect(await ann.deadLetters.retryAll(filter)).toEqual({ done: 0, left: [] });
  }
  const ended = await project.run(['dead-letters', 'retry-all', '--tool', 'look']);
  expect(ended).toMatchObject({ code: 0, stdout: 'Retried 2 dead letters.\n' });
  for (const { sessionId } of [one, two]) await bridle.reaches(sessionId, 'idle');
  expect([one, two, other].map(({ job }) => job.runs.length)).toEqual([2, 2, 1]);
});

test('it keeps to review rules and the quorum, and never repeats an effect whose outcome is unknown', async () => {
  const unknown = await deadCall('wire');
  ledger.isDown = true;
  const known = await deadCall('wire', 0);
  ledger.isDown = false;
  const left = { id: unknown.id, code: 'outcome_unknown' };
  const stopped = (code: string) => ({ done: 0, left: [left, { id: known.id, code }] });
  const retryAs = ({ deadLetters }) => deadLetters.retryAll({ tool: 'wire' });
  expect(await retryAs(bridle.reviewer)).toMatchObject(stopped('forbidden'));
  expect(await retryAs(ann)).toMatchObject(stopped('needs_quorum'));
  expect(await retryAs(ann)).toMatchObject(stopped('already_decided'));
  expect(await retryAs(bob)).toMatchObject({ done: 1, left: [left] });
  await bridle.reaches(known.sessionId, 'idle');
  expect([unknown.job.runs.length, known.job.runs.length]).toEqual([1, 1]);
  expect((await ann.deadLetters.get(unknown.id)).approvals).toEqual([]);
});

test('a call that fails again is not retried by a later page', async () => {
  const letters = await Promise.all([1, 2].map(() => deadCall('never', Infinity)));
  let [done, cursor] = [0, undefined];
  do {
    const response = await fetch(`${bridle.url}/v1/dead-letters/retry`, {
      method: 'POST',
      headers: { authorization: `Bearer ${bridle.keys.reviewer}`, 'content-type': 'application/json' },
      body: JSON.stringify({ tool: 'never', limit: 1, cursor }),
    });
    const page = await response.json();
    [done, cursor] = [done + page.done, page.next];
    for (const { sessionId } of letters) await bridle.deadLetter(sessionId);
  } while (cursor);
  expect([done, ...letters.map(({ job }) => job.runs.length)]).toEqual([2, 2, 2]);
});

test('a bulk resume takes only what matches its filter', async () => {
  const { sessions } = bridle.operator;
  const started = await Promise.all(['a', 'a', 'b'].map((id) => sessions.create({ subject: { id } })));
  for (const { id } of started) await sessions.suspend(id);
  expect(await sessions.resumeAll({ suspendReason: 'worker_crashed' })).toEqual({ done: 0, left: [] });
  const result = await project.json('sessions', 'resume-all', '--subject', 'a', '--suspend-reason', 'requested');
  expect(result).toEqual({ done: 2, left: [] });
  const now = await Promise.all(started.map(({ id }) => sessions.get(id)));
  expect(now.map(({ status }) => status)).toEqual(['idle', 'idle', 'suspended']);
});
