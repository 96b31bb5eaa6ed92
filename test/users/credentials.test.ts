import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { agentTool, CredentialRejected, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { dump } from '../audit/dump.ts';
import { useHarness } from '../support/harness.ts';
import { historiesOf, textIn } from '../support/history.ts';
import { call, propose, useProvider } from '../support/scripts.ts';

const provider = await useProvider();
const STALE = 'tok-stale-4f9c';
const given = vi.fn();
const resolver = vi.fn();
const useToken = (_, { credentials }) => {
  given(credentials);
  if (credentials.repo === STALE) throw new CredentialRejected('repo');
  return 'ok';
};
const common = { description: 'A tool', input: z.object({}), credentials: ['repo'], retry: { initialDelay: 1 } };
const issues = tool({ ...common, name: 'issues', tier: 'read', run: useToken });
const config = {
  models: { fetch: provider.model('anthropic'), judge: scriptedModel([]) },
  credentials: { repo: resolver },
  agents: { helper: { tools: [issues] } },
  tools: [
    issues,
    tool({
      ...common,
      name: 'ramble',
      tier: 'read',
      run: (_, { credentials }) => Promise.reject(new Error('x'.repeat(1980) + credentials.repo)),
    }),
    agentTool('helper', { description: 'Helps' }),
    tool({ ...common, name: 'other', tier: 'read', credentials: undefined, run: useToken }),
    tool({ ...common, name: 'merge', tier: 'irreversible', run: useToken }),
    tool({
      ...common,
      name: 'plan',
      tier: 'irreversible',
      autoApprove: 'true',
      autoApproveRepeats: true,
      dryRun: useToken,
      run: useToken,
    }),
    tool({
      ...common,
      name: 'tag',
      tier: 'irreversible',
      autoApprove: 'true',
      run: useToken,
      undo: (args, _, context) => useToken(args, context),
    }),
    tool({
      ...common,
      name: 'echo',
      tier: 'read',
      run: (_, { credentials }) => ({ sent: `Bearer ${credentials.repo}` }),
    }),
    tool({
      ...common,
      name: 'blurt',
      tier: 'read',
      run: (_, { credentials }) => Promise.reject(new Error(`GET /?t=${encodeURIComponent(credentials.repo)} failed`)),
    }),
  ],
};
const bridle = await useHarness(config);
const supply = (id, repo) => bridle.operator.sessions.supplyCredentials(id, { credentials: { repo } });

function fresh(...steps) {
  given.mockClear();
  resolver.mockReset();
  return provider.script(...steps);
}

test('a credential reaches only the tools that name it, is in nothing that is kept, and goes at the close', async () => {
  const token = 'tok/"secret"+77aa';
  const script = fresh([call('issues'), call('other'), call('echo'), call('blurt')], 'Done.');
  const { id } = await bridle.run(script.input, { credentials: { repo: token, mail: 'tok-other-77aa' } });
  expect(new Set(given.mock.calls.flat())).toEqual(new Set([{ repo: token }, {}]));
  expect(script.results().slice(2)).toEqual(['[e4] {"sent":"Bearer [redacted]"}', 'Error: GET /?t=[redacted] failed']);

  const rows = (database) => database.query('select name from bridle.credentials where session_id = $1', [id]);
  await bridle.restart({
    async whileDown(_, database) {
      expect(await rows(database)).toHaveLength(2);
      expect(JSON.stringify(await dump(database))).not.toContain('77aa');
    },
  });
  await bridle.operator.sessions.close(id);
  const kept = [await historiesOf(bridle.temporal, id), await bridle.events(id), bridle.logs, bridle.infos];
  expect(textIn([kept, script.requests.map(({ text }) => text)])).not.toContain('77aa');
  await bridle.restart({ whileDown: async (_, database) => expect(await rows(database)).toEqual([]) });
  await expect(supply(id, 'late')).rejects.toMatchObject({ code: 'session_closed' });
});

test.each([
  ['missing', undefined],
  ['expired', { repo: { value: 'tok-old', expiresAt: '2020-01-01T00:00:00Z' } }],
  ['rejected', { repo: STALE }],
])('a session waits for a credential that is %s, and goes on when it comes', async (_, credentials) => {
  const script = fresh(call('issues'), 'Done.');
  const { id, status, pendingInputs } = await bridle.run(script.input, { credentials });
  expect({ status, pendingInputs }).toMatchObject({
    status: 'awaiting_input',
    pendingInputs: [{ tool: 'issues', awaits: 'credentials', names: ['repo'] }],
  });
  await supply(id, 'tok-fresh');
  expect((await bridle.reaches(id, 'idle')).reply.text).toBe('Done.');
  expect(given).toHaveBeenLastCalledWith({ repo: 'tok-fresh' });
});

test('a resolver is asked as the tool runs, after its approval, and once more after a rejection', async () => {
  const script = fresh(propose('merge', {}), 'Merged.');
  const { id } = await bridle.run(script.input, { subject: { id: 'u1' } });
  expect(resolver).not.toHaveBeenCalled();
  resolver.mockImplementation(({ subject, rejected }) => (rejected ? `tok-of-${subject.id}` : STALE));
  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  expect(given.mock.calls.flat()).toEqual([{ repo: STALE }, { repo: 'tok-of-u1' }]);
  expect(await bridle.types(id)).not.toContain('agent.tool_dead_lettered');
});

test('a resolver that keeps giving a rejected credential is not asked for ever', async () => {
  const script = fresh(call('issues'));
  resolver.mockReturnValue(STALE);
  const { id, status } = await bridle.run(script.input);
  expect([status, resolver.mock.calls.length]).toEqual(['awaiting_input', 2]);
  await bridle.operator.sessions.stop(id);
  expect((await bridle.reaches(id, 'idle')).pendingInputs).toEqual([]);
});

test("a resolver's failure is retried, and its message is not recorded", async () => {
  const script = fresh(call('issues'), 'Done.');
  resolver.mockRejectedValueOnce(new Error('refresh token rt-99zz refused')).mockReturnValue('tok-fresh');
  const { id, reply } = await bridle.run(script.input);
  expect(reply.text).toBe('Done.');
  expect(textIn(await bridle.events(id))).not.toContain('rt-99zz');
});

test('no part of a credential is left where a long error is cut', async () => {
  const script = fresh(call('ramble'), 'Done.');
  await bridle.run(script.input, { credentials: { repo: 'tok-0123456789abcdefghijklmnopqrstuvwxyz' } });
  expect(script.results()).toEqual([expect.stringMatching(/x\[redacted\]…$/)]);
});

test.each([undefined, { repo: STALE }])(
  'a dry run with %j waits too, and a rule can then approve',
  async (credentials) => {
    const script = fresh(propose('plan', {}), 'Planned.');
    const { id, status } = await bridle.run(script.input, { credentials, subject: { id: script.input } });
    expect(status).toBe('awaiting_input');
    await supply(id, 'tok-fresh');
    expect((await bridle.reaches(id, 'idle')).reply.effects).toMatchObject([{ tool: 'plan' }]);
  },
);

test('an undo fails at once without a credential, and can be asked for again', async () => {
  const { id: sessionId } = await bridle.run(fresh(propose('tag', {}), 'Tagged.').input, {
    credentials: { repo: 'tok-one' },
  });
  const [{ proposalId }] = await bridle.data(sessionId, 'openclaw.action_proposed');
  async function undo(status) {
    await bridle.reviewer.proposals.undo(proposalId, {});
    await vi.waitFor(
      async () => expect((await bridle.reviewer.proposals.get(proposalId)).undo.status).toBe(status),
      10_000,
    );
  }
  await undo('failed');
  resolver.mockReturnValue('tok-two');
  await undo('undone');
  expect(given).toHaveBeenLastCalledWith({ repo: 'tok-two' });
});

test("a child's need shows on its parent, whose credentials it uses", async () => {
  const ofChild = fresh(call('issues'), 'None [e2].');
  const script = provider.script(call('ask_helper', { task: ofChild.input }), 'Done.');
  const { id, pendingInputs } = await bridle.run(script.input);
  expect(pendingInputs).toMatchObject([{ tool: 'ask_helper', names: ['repo'] }]);
  await supply(id, 'tok-fresh');
  await bridle.reaches(id, 'idle');
  expect(given.mock.calls.flat()).toEqual([{ repo: 'tok-fresh' }]);
});

test('a message brings a fresh credential, and a repeat of a request may have another', async () => {
  const [first, second] = [fresh('Hello.'), provider.script(call('issues'), 'Done.')];
  const create = (repo) =>
    bridle.operator.sessions.create({ input: first.input, credentials: { repo }, wait: true }, { idempotencyKey: 'k' });
  const { id } = await create('tok-one');
  expect((await create('tok-two')).id).toBe(id);
  await bridle.operator.sessions.send(id, { input: second.input, credentials: { repo: 'tok-three' }, wait: true });
  expect(given.mock.calls.flat()).toEqual([{ repo: 'tok-three' }]);
});

test('a call fails, without running, if no credential comes within the idle timeout', async () => {
  await bridle.restart({ config: { ...config, idleTimeout: 500 } });
  const script = fresh(call('issues'), 'I could not look.');
  const { id } = await bridle.run(script.input);
  await bridle.reaches(id, 'closed');
  expect(script.results()).toEqual(["Error: Not run. The user's credential for repo is missing."]);
  expect(given).not.toHaveBeenCalled();
});
