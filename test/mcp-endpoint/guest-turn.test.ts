import { once } from 'node:events';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { type GuestAdapter, type GuestSetup, tool } from '../../index.ts';
import { LIMITS } from '../../values/limits.ts';
import { useHarness } from '../support/harness.ts';
import { useProvider } from '../support/scripts.ts';
import { until } from '../support/waiting.ts';
import { type Connected, connect } from './client.ts';

type Run = { prompt: string; setup: GuestSetup; snapshot: unknown; bridge: Connected };

const scripts = new Map<string, ((run: Run) => unknown)[]>();
const runs = new Map<string, Run[]>();
const effects: string[] = [];
let open = 0;

const adapter: GuestAdapter = {
  runtime: 'scripted',
  async restore(snapshot, setup) {
    const bridge = await connect(setup.bridge.url, setup.bridge.token);
    let prompt = '';
    open += 1;
    return {
      async runTurn(given) {
        prompt = given;
        const run = { prompt, setup, snapshot, bridge };
        runs.get(setup.sessionId).push(run);
        return (await scripts.get(setup.sessionId).shift()(run)) as string;
      },
      snapshot: async () =>
        prompt.includes('hoard') ? 'x'.repeat(LIMITS.guestSnapshotBytes) : [...((snapshot as []) ?? []), prompt],
      close: async () => void open--,
    };
  },
};

const basics = { description: 'A tool', input: z.object({ id: z.string() }) };
const provider = await useProvider();
const bridle = await useHarness({
  instructions: 'You handle orders.',
  models: { fetch: provider.model('anthropic') },
  guest: { adapter, persona: { style: 'Brief' }, retry: { initialDelay: '1ms' } },
  tools: [
    tool({
      ...basics,
      name: 'get_order',
      tier: 'read',
      input: z.object({ id: z.string(), by: z.string() }),
      bind: { by: 'actor' },
      run: ({ by }) => ({ cents: 1250, by }),
    }),
    tool({ ...basics, name: 'note', tier: 'write', readBack: () => true, run: ({ id }) => effects.push(`note ${id}`) }),
    tool({ ...basics, name: 'refund', tier: 'irreversible', run: ({ id }) => effects.push(`refund ${id}`) && 'Paid' }),
  ],
});

async function host(input: string, ...script: ((run: Run) => unknown)[]) {
  const { id, actor } = await bridle.operator.sessions.create({});
  scripts.set(id, script);
  runs.set(id, []);
  await bridle.operator.sessions.send(id, { input });
  return { id, actor, runs: runs.get(id) };
}

const crash = () => Promise.reject(new Error('It fell over'));

test('a guest calls tools as the injected actor, is corrected by VERIFY, and its token dies with its run', async () => {
  const { id, actor, runs } = await host(
    'What did order A cost?',
    async ({ bridge, setup }) => {
      expect(await bridge.names()).toEqual(setup.bridge.tools);
      await expect(connect(setup.bridge.url, setup.model.token)).rejects.toThrow();
      await bridge.call('get_order', { id: 'A', by: 'someone else' });
      return 'It cost 9999 cents [e2].';
    },
    () => 'It cost 1250 cents [e2].',
  );
  const { reply } = await bridle.reaches(id, 'idle');

  expect(reply).toMatchObject({ text: 'It cost 1250 cents [e2].', verified: true });
  expect((await bridle.data(id, 'agent.tool_called'))[0].args).toEqual({ id: 'A', by: actor });
  expect(runs[0]).toMatchObject({
    prompt: expect.stringMatching(/^\(It is .*\nWhat did order A cost\?$/),
    snapshot: null,
  });
  expect(runs[0].setup).toMatchObject({ persona: { style: 'Brief' }, system: expect.stringContaining('orders') });
  expect(runs[1]).toMatchObject({ prompt: expect.stringMatching(/^Not sent/), snapshot: [runs[0].prompt] });
  expect(await bridle.types(id)).toContain('agent.memory_learned');
  expect(await bridle.auditor.sessions.replay(id)).toMatchObject({
    verdict: 'identical',
    note: expect.stringContaining('inner loop was not re-run'),
  });
  await expect(runs[0].bridge.call('note', { id: 'late' })).rejects.toThrow();
  expect([effects.includes('note late'), open]).toEqual([false, 0]);
});

test('a turn ends at a pending proposal, whose outcome starts the next on another worker', async () => {
  const told = [];
  const { id, runs } = await host(
    'Refund order B.',
    async ({ bridge }) => {
      told.push(await bridge.call('propose_refund', { args: { id: 'B' }, rationale: 'Asked', evidence: ['e1'] }));
      told.push(await bridge.call('note', { id: 'B' }));
      return 'The refund waits for a reviewer.';
    },
    () => 'The refund went through.',
  );
  await bridle.reaches(id, 'awaiting_approval');
  expect(told.map(({ text }) => text)).toEqual([
    expect.stringContaining('Proposed, and not done yet'),
    expect.stringContaining('Refused (awaiting_approval)'),
  ]);
  await bridle.restart();
  await bridle.approve(id);
  const { reply } = await bridle.reaches(id, 'idle');

  expect([reply.text, effects.filter((each) => each.endsWith('B'))]).toEqual([
    'The refund went through.',
    ['refund B'],
  ]);
  expect(runs[1]).toMatchObject({ prompt: expect.stringContaining('Paid'), snapshot: [runs[0].prompt] });
});

test('a crash is retried until the turn has had an effect, and then a person decides', async () => {
  const noteAndCrash = ({ bridge }: Run) => bridge.call('note', { id: 'C' }).then(crash);
  const { id, runs } = await host('Note order C.', crash, noteAndCrash, () => 'It is noted.');
  const letter = await bridle.deadLetter(id);
  expect([runs.length, letter.reason]).toEqual([2, 'outcome_unknown']);

  await bridle.reviewer.deadLetters.resolve(letter.id, { action: 'retry' });
  await bridle.reaches(id, 'idle');
  expect(runs[2].prompt).toMatch(/Note order C\.[\s\S]*Do not repeat them\.\nnote with \{"id":"C"\}/);
});

test('Stop aborts a guest, and nothing of its run is kept', async () => {
  const { id, runs } = await host(
    'Wait.',
    () => new Promise(() => {}),
    () => 'Hello.',
  );
  const { signal } = await until(() => runs[0]?.setup);
  await Promise.all([once(signal, 'abort'), bridle.operator.sessions.stop(id)]);

  expect((await bridle.reaches(id, 'idle')).turn.state).toBe('stopped');
  await bridle.say(id, 'Hello');
  expect([runs[1].snapshot, open]).toEqual([null, 0]);
});

test('a guest is told, once, of the effects of a turn that was stopped', async () => {
  const noteAndWait = ({ bridge }: Run) => bridge.call('note', { id: 'D' }).then(() => new Promise(() => {}));
  const greet = () => 'Hello.';
  const { id, runs } = await host('Note order D.', noteAndWait, greet, greet);
  await until(async () => (await bridle.types(id)).includes('agent.tool_returned'));
  await bridle.operator.sessions.stop(id);
  await bridle.say(id, 'Hello');
  await bridle.say(id, 'Hello again');

  expect(runs[1].prompt).toMatch(/Note order D\.[\s\S]*Do not repeat them\.\nnote with \{"id":"D"\}: \[e\d+\] /);
  expect(runs[2].prompt).not.toContain('Do not repeat');
});

test('an adapter that gives no text is told so, and is not run again', async () => {
  const { id } = await host('Hello', () => ({ text: 'Hello.' }));
  expect((await bridle.deadLetter(id)).detail).toContain('(unusable): Its runTurn must give a string');
});

test('a snapshot past the limit is refused', async () => {
  const { id } = await host('Please hoard.', () => 'Hello.');
  expect(await bridle.deadLetter(id)).toMatchObject({
    reason: 'permanent_failure',
    detail: expect.stringContaining('snapshot is larger'),
  });
});

test('a guest is told what was read from an attachment, and can cite it', async () => {
  const { id } = await bridle.operator.sessions.create({});
  scripts.set(id, [() => 'It is at dock 14 [e2].']);
  runs.set(id, []);
  const attachments = [await bridle.operator.artifacts.upload(new File(['The truck is at dock 14.'], 'note.txt'))];
  const { reply } = await bridle.operator.sessions.send(id, { input: 'Where is it?', attachments, wait: true });
  expect(runs.get(id)[0].prompt).toMatch(/attachment:1.*\[e2\] "The truck is at dock 14\."/s);
  expect(reply).toMatchObject({ verified: true, evidence: [{ source: { name: 'note.txt' } }] });
});
