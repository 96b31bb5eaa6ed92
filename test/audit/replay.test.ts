import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fullReplay } from '../../audit/replay.ts';
import { loadRecording } from '../../audit/runs.ts';
import { HARNESS_VERSION } from '../../core/version.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { rewritten } from './forgery.ts';

const provider = await useProvider();
const tools = (pay = {}) => [stubTool('look', { tier: 'read' }), stubTool('pay', { tier: 'irreversible', ...pay })];
const config = { models: { fetch: provider.model('anthropic') }, tools: tools(), learn: false };
const agents = {
  kind: { instructions: 'Be kind.' },
  told: { instructions: 'A crate costs $41.50.' },
  capped: { tools: tools({ autoApprove: 'args.cents <= 500' }) },
};
const bridle = await useHarness({ ...config, agents });

async function closedSession() {
  const job = stub({ run: () => '3 crates' });
  const script = provider.script(call('look', job.args), propose('pay', { ...job.args, cents: 500 }), 'Paid [e3].');
  const id = await bridle.begin(script.input);
  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  await bridle.operator.sessions.close(id);
  return { id, job, script, events: await bridle.events(id) };
}

test('a replay reproduces every event, calls no model and no tool, and is stored', async () => {
  const { id, job, script, events } = await closedSession();
  const { sessions, replays } = bridle.auditor;

  const full = await sessions.replay(id, 'full_replay', { idempotencyKey: 'once' });
  const model = await sessions.replay(id, 'model_replay');
  const identical = { verdict: 'identical', cause: null, events: events.length, diff: [], actor: 'auditor' };
  expect([full, model]).toMatchObject([identical, identical]);
  expect([script.requests.length, job.runs.length, await bridle.events(id)]).toEqual([3, 2, events]);

  expect(await sessions.replay(id, 'full_replay', { idempotencyKey: 'once' })).toEqual(full);
  await expect(sessions.replay(id, 'model_replay', { idempotencyKey: 'once' })).rejects.toMatchObject({ status: 422 });
  expect(await replays.get(full.id)).toEqual(full);
  expect(await replays.events(full.id, { cursor: '2', limit: 3 })).toEqual({ items: events.slice(2, 5), next: '5' });
  const listed = async (query) => (await replays.list({ sessionId: id, ...query })).items.map((run) => run.id);
  expect([await listed({}), await listed({ mode: 'full_replay' }), await listed({ verdict: 'diverged' })]).toEqual([
    [model.id, full.id],
    [full.id],
    [],
  ]);
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect([events[0].data.harnessVersion, HARNESS_VERSION]).toEqual([version, version]);
});

const BODY = "kind = 'body' and id = $1::text || '/' || $2::integer";
const EVENT = 'session_id = $1 and seq = $2';
const TAMPERING = [
  ['agent.tool_returned', `update bridle.operational_memory set content = '{"text":"9 crates"}' where ${BODY}`],
  ['agent.replied', `update bridle.operational_memory set content = 'not JSON' where ${BODY}`],
  ['agent.message_received', `delete from bridle.operational_memory where ${BODY}`],
  [
    'openclaw.action_approved',
    `update bridle.events set codes = replace(codes::text, 'reviewer', 'cfo')::json where ${EVENT}`,
  ],
  ['openclaw.action_approved', `update bridle.events set signature = null where ${EVENT}`],
  [
    'agent.session.closed',
    `update bridle.events set signature = overlay(signature placing 'AAAA' from 30) where ${EVENT}`,
  ],
  ['agent.effect_started', `delete from bridle.events where ${EVENT}`],
  ['agent.session.close_requested', 'delete from bridle.events where session_id = $1 and seq >= $2'],
  [
    'doc.projection_generated',
    `update bridle.knowledge set content = replace(content::text, 'Paid', 'Owed')::json
     where key = (select codes->>'key' from bridle.events where ${EVENT})`,
  ],
];

test('a change to the configuration or the harness explains a divergence, and tampering never does', async () => {
  const cases = await Promise.all(
    TAMPERING.map(async ([type, sql]) => {
      const { id, events } = await closedSession();
      return { id, sql, seq: events.find((event) => event.type === type).seq };
    }),
  );
  const prompted = await bridle.run(provider.script('Hello.').input, { agent: 'kind' });
  const primedAt = (await bridle.types(prompted.id)).indexOf('agent.context_primed') + 1;
  const damaged = [...cases, { id: prompted.id, seq: primedAt }];
  for (const { id } of damaged) bridle.tampered.add(id);
  const pay = (cents: number) => provider.script(propose('pay', { ...stub().args, cents }), 'Done.').input;
  const capped = await bridle.run(pay(400), { agent: 'capped' });
  for (const cents of [50, 300]) await bridle.say(capped.id, pay(cents));
  const told = await bridle.run(provider.script('A crate costs $41.50.').input, { agent: 'told' });
  const older = await closedSession();

  let recording: Awaited<ReturnType<typeof loadRecording>>;
  let sign: (statement: string) => string;
  await bridle.restart({
    config: {
      ...config,
      agents: {
        ...agents,
        told: { instructions: 'Be brief.' },
        capped: { tools: tools({ autoApprove: 'args.cents <= 100' }) },
      },
    },
    async whileDown(store, database) {
      for (const { id, sql, seq } of cases) await database.query(sql, [id, seq]);
      await database.script("update bridle.knowledge set content = replace(content::text, 'Be kind', 'Be rude')::json");
      recording = await loadRecording(store.scope('default'), older.id);
      sign = store.keyring.sign;
    },
  });
  const { sessions, replays } = bridle.auditor;

  for (const mode of ['full_replay', 'model_replay'] as const) {
    expect(await Promise.all(damaged.map(({ id }) => sessions.replay(id, mode)))).toMatchObject(
      damaged.map(({ seq }) => ({ verdict: 'diverged', cause: 'tampering', diff: [{ seq }] })),
    );
  }

  const stricter = await sessions.replay(capped.id, 'model_replay');
  const held = { cause: 'policy', detail: expect.stringContaining('tools.pay.autoApprove') };
  expect(stricter).toMatchObject({ verdict: 'divergence_explained', cause: 'policy', diff: [held, held] });
  const [first] = stricter.diff;
  expect(first.paths[0]).toEqual({
    path: 'type',
    recorded: 'openclaw.action_approved',
    replayed: 'openclaw.action_held',
  });
  const same = (await bridle.events(capped.id)).slice(0, first.seq - 1);
  expect((await replays.events(stricter.id)).items).toEqual([...same, first.replayed]);

  expect(await sessions.replay(told.id, 'model_replay')).toMatchObject({
    cause: 'prompt',
    diff: [{ recorded: { type: 'agent.replied' }, replayed: { type: 'agent.verification_failed' } }],
  });

  // What a release that stored no rules might have derived at the close.
  const otherRules = (version: string) => (events) => {
    for (const { codes } of events) {
      codes.harnessVersion &&= version;
      delete codes.rules;
    }
    events.at(-1).codes.reason = 'idle_timeout';
  };
  const unsigned = (events) => {
    otherRules('0.0.1')(events);
    events.at(-1).type = 'agent.session.started';
  };
  const verdicts = [otherRules('0.0.1'), otherRules(HARNESS_VERSION), unsigned].map(async (change) => {
    const { verdict, cause } = await fullReplay(rewritten(recording, change, sign));
    return [verdict, cause];
  });
  expect(await Promise.all(verdicts)).toEqual([
    ['divergence_explained', 'harness'],
    ['diverged', null],
    ['diverged', null],
  ]);
});
