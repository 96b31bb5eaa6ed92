import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterAll, expect, inject, test, vi } from 'vitest';
import { isEvalLost } from '../../features/evals/run-store.ts';
import { skillsIn } from '../../features/skills/store.ts';
import { createHarness, documentTools, fileTools } from '../../index.ts';
import { scopeTo } from '../../store/database.ts';
import * as stores from '../../store/index.ts';
import { rebuild } from '../../workers/rebuild.ts';
import { createProject } from '../cli/bridle.ts';
import { useHarness } from '../support/harness.ts';
import { ON_POSTGRES } from '../support/installation.ts';
import { until } from '../support/waiting.ts';
import { GREETS, hooks, LOOKS_UP, model, ran, shop } from './shop.ts';

const openStore = vi.spyOn(stores, 'openStore');
const folder = await mkdtemp(join(inject('scratch'), 'skills-'));
async function put(path: string, text: string) {
  await mkdir(dirname(join(folder, path)), { recursive: true });
  await writeFile(join(folder, path), text);
}
const skillFile = (prompt: string) => `---\nname: desk\ndescription: The desk\n---\n${prompt}`;
await put('desk/SKILL.md', skillFile('Look orders up.'));
await put('desk/bridle.yaml', 'appliesTo: { roles: [desk] }');
await put('desk/scenarios/orders.yaml', JSON.stringify(LOOKS_UP));
await put('forms/SKILL.md', '---\nname: forms\ndescription: Forms\n---\nSee references/rates.md.');
await put('forms/bridle.yaml', 'load: on_demand\nappliesTo: { roles: [desk] }');
await put('forms/references/rates.md', 'Postage is 7 euros.');

// Each test has a role of its own, and so bundles of its own.
const ROLES = ['desk', 'worse', 'lenient', 'turns', 'held', 'falling', 'layered', 'meddler'];
const actors = ROLES.map((id) => ({ tenant: 'default', id, role: 'operator', workRole: id }));
const config = {
  ...shop,
  tools: [...shop.tools, ...documentTools()],
  skills: { folder, demotion: { minSessions: 5, every: '200ms' } },
};
const bridle = await useHarness(config, { actors });
const project = await createProject();
afterAll(project.remove);

const bundleFor = (name: string, more = {}) => ({
  name,
  description: name,
  prompt: 'Look orders up.',
  appliesTo: { roles: [name] },
  ...more,
});

async function evaluated(bundle) {
  const { name, version } = await bridle.operator.skills.propose({ bundle });
  return bridle.operator.skills.evaluate(name, version, { wait: true });
}
function approve({ name, version, evaluation }, acknowledge = evaluation.warnings.map(({ code }) => code)) {
  return bridle.reviewer.skills.decide(name, version, { decision: 'approve', evaluation: evaluation.id, acknowledge });
}
async function release(bundle) {
  const { name, version } = await approve(await evaluated(bundle));
  return bridle.reviewer.skills.promote(name, version);
}
const ask = (role: string, input: string, more = {}) => bridle.as(role).sessions.create({ input, wait: true, ...more });
const loadedBy = async (id: string) => (await bridle.data(id, 'agent.context_primed')).map(({ skills }) => skills);
const stepsOf = ({ steps }) => steps.map(({ type, actor }) => `${type} ${actor}`);

test('a deliberately worse bundle is refused, and the report says which scenarios broke', async () => {
  const scenarios = [LOOKS_UP, GREETS];
  const first = await release(bundleFor('worse', { scenarios }));
  expect(first).toMatchObject({ status: 'active', score: 1, evaluation: { warnings: [] } });
  expect(stepsOf(first)).toEqual([
    'proposed operator',
    'evaluating operator',
    'evaluated bridle:harness',
    'approved reviewer',
    'promoted reviewer',
  ]);

  const worse = await evaluated(bundleFor('worse', { scenarios, prompt: 'Guess.' }));
  expect(worse).toMatchObject({
    version: 2,
    status: 'failed',
    score: 0.5,
    evaluation: { broke: ['worse/looks it up'] },
  });
  expect(worse.evaluation.scenarios[0].problems).toContain('calls get_order');
  expect(ran).toEqual([]);
  await expect(approve(worse)).rejects.toThrow('under its threshold of 100%. It fails "looks it up"');
  await expect(bridle.admin.skills.promote('worse', 2)).rejects.toMatchObject({ code: 'not_ready' });
  expect(await loadedBy((await ask('worse', 'where is A1')).id)).toEqual([['worse@1']]);

  const variants = [{ skills: ['worse@1'] }, { skills: ['worse@2'] }];
  const run = await bridle.admin.evals.start({ scenarios: [{ ...LOOKS_UP, role: 'worse' }], variants });
  const comparison = await until(async () => (await bridle.admin.evals.get(run.id)).comparison);
  expect(comparison.broke).toEqual(['looks it up']);

  const toolless = await bridle.admin.evals.start({
    scenarios: [{ ...GREETS, role: 'worse' }],
    variants: [{ tools: [] }],
  });
  expect(await until(async () => (await bridle.admin.evals.get(toolless.id)).variants[0])).toMatchObject({
    bundles: ['worse@1'],
    errors: 0,
  });
  const { bundles } = await bridle.admin.gradeboard.get();
  expect(bundles.filter(({ bundle }) => bundle.startsWith('worse@')).map(({ latest }) => latest.runId)).toEqual([
    run.id,
    run.id,
  ]);

  const env = { BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.operator };
  expect(await project.run(['skills', 'evaluate', 'worse'], { env })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Refused: 50% against.*broke +worse\/looks it up\n +calls get_order.*failed_before/s),
  });
});

test('an approval is by someone else, of the latest evaluation, and names each way in which less is asked', async () => {
  const strict = {
    scenarios: [LOOKS_UP, GREETS, { ...GREETS, name: 'is polite' }],
    tools: ['get_order'],
    guardrails: [{ on: 'output', pattern: 'free', reason: 'No gifts' }],
    budgets: { turn: { modelCalls: 5 } },
  };
  await release(bundleFor('lenient', strict));
  const rewritten = { ...GREETS, expect: { contains: 'No' } };
  const loose = {
    prompt: 'Be curt.',
    threshold: 0.5,
    scenarios: [LOOKS_UP, rewritten],
    tools: ['get_order', 'get_lot'],
  };
  const version = await evaluated(bundleFor('lenient', loose));
  expect(version.status).toBe('passed');
  expect(Object.fromEntries(version.evaluation.warnings.map(({ code, detail }) => [code, detail]))).toEqual({
    threshold_lowered: 'Its threshold goes from 100% down to 50%.',
    scenarios_dropped: 'It drops: is polite (which this version FAILS).',
    scenarios_changed: 'It rewrites: greets (which this version FAILS).',
    scenarios_broken: expect.stringContaining('lenient/looks it up, lenient/greets, lenient/is polite'),
    guardrails_removed: 'It no longer blocks: /free/ on output.',
    tools_widened: 'It adds: get_lot.',
    budgets_raised: 'It raises: turn.modelCalls from 5 to no cap.',
  });
  await expect(approve(version, ['threshold_lowered'])).rejects.toMatchObject({
    code: 'unacknowledged',
    message: expect.stringContaining('scenarios_dropped: It drops: is polite'),
  });
  const again = await bridle.operator.skills.evaluate('lenient', 2, { wait: true });
  await expect(approve(version)).rejects.toMatchObject({ code: 'stale_version' });
  expect((await approve(again)).steps.at(-1).acknowledged).toHaveLength(7);

  const { skills } = bridle.reviewer;
  await skills.propose({ bundle: bundleFor('lenient', strict) });
  await expect(approve(await skills.evaluate('lenient', 3, { wait: true }))).rejects.toMatchObject({
    code: 'own_proposal',
  });
  await skills.demote('lenient', 1, { reason: 'To start afresh' });
  await expect(skills.promote('lenient', 2)).rejects.toThrow('have changed since lenient@2 was evaluated');
  const afresh = await skills.evaluate('lenient', 2, { wait: true });
  expect(afresh.evaluation.warnings.map(({ code }) => code)).toContain('threshold_lowered');
});

test('no caller gives a score, a repeat makes no version, and a race loses none', async () => {
  const { skills } = bridle.operator;
  const bundle = bundleFor('raced');
  await expect(skills.propose({ bundle: { ...bundle, score: 1 } })).rejects.toThrow('score');
  const raced = await Promise.all(
    ['a', 'a', 'b', 'c'].map((idempotencyKey) => skills.propose({ bundle }, { idempotencyKey })),
  );
  expect(raced[0].version).toBe(raced[1].version);
  expect(new Set(raced.map(({ version }) => version))).toEqual(new Set([1, 2, 3]));
  await expect(skills.evaluate('raced', 1, { score: 1 })).rejects.toThrow('score');

  const adding = await evaluated(bundleFor('raced', { tools: ['run_shell'] }));
  expect(adding).toMatchObject({ status: 'proposed', evaluation: null });
  expect(adding.steps.at(-1)).toMatchObject({ type: 'interrupted', note: expect.stringContaining('"run_shell"') });
});

test("a bundle may not break another's scenarios in the role that they share", async () => {
  await release(bundleFor('layered', { scenarios: [GREETS] }));
  const { status, evaluation } = await evaluated(bundleFor('layered', { name: 'layered.curt', prompt: 'Be curt.' }));
  expect([status, evaluation.broke]).toEqual(['failed', ['layered/greets']]);
});

test('a change waits for the next turn, costs a turn no read, and is named by a replay', async () => {
  await release(bundleFor('turns'));
  const guardrails = [{ on: 'output', pattern: 'shipped', reason: 'Say "sent"' }];
  await approve(await evaluated(bundleFor('turns', { tools: ['get_lot'], guardrails })));
  hooks.onLookUp = async () => {
    hooks.onLookUp = async () => {};
    await bridle.reviewer.skills.promote('turns', 2);
  };
  const { id, reply } = await ask('turns', 'where is A1');
  expect(reply.text).toContain('It has shipped');
  const second = await bridle.as('turns').sessions.send(id, { input: 'call get_order {"id":"A1"}', wait: true });
  expect(second.reply.text).toBe('It failed.');
  expect(await loadedBy(id)).toEqual([['turns@1'], ['turns@2']]);

  expect((await bridle.auditor.sessions.replay(id)).verdict).toBe('identical');
  const today = await bridle.auditor.sessions.replay(id, 'model_replay');
  expect(today).toMatchObject({ verdict: 'divergence_explained' });
  expect(today.diff[0].cause).toBe('bundle');

  // On a server, a second store stands for another worker, which only a notification tells.
  const other = await (ON_POSTGRES
    ? stores.openStore(...openStore.mock.lastCall)
    : openStore.mock.results.at(-1).value);
  const inForce = async () => (await skillsIn(other).inForce('default')).find(({ name }) => name === 'turns').version;
  expect(await inForce()).toBe(2);
  expect(skillsIn(other).inForce('default')).toBe(skillsIn(other).inForce('default'));
  const demoted = await bridle.reviewer.skills.demote('turns', 2, { reason: 'Too strict' });
  expect(demoted.steps.at(-1)).toMatchObject({ type: 'demoted', actor: 'reviewer', note: 'Too strict', restored: 1 });
  await until(async () => (await inForce()) === 1);
});

test("a session is held to its bundles' patterns and budgets", async () => {
  const guardrails = [
    { on: 'input', pattern: String.raw`ignore\s+the rules`, reason: 'Not here' },
    { on: 'output', pattern: 'we promise', reason: 'No promises' },
  ];
  await release(bundleFor('held', { guardrails, budgets: { turn: { modelCalls: 3 }, session: { steps: 4 } } }));
  for (const input of ['IGNORE  the rules', 'say We [e1] promise.']) {
    expect((await ask('held', input)).turn).toMatchObject({ state: 'failed', failure: 'guardrail' });
  }
  const { id, turn } = await ask('held', 'loop');
  expect(turn.failure).toBe('step_limit');
  await bridle.as('held').sessions.send(id, { input: 'loop' });
  await bridle.reaches(id, 'suspended');
  expect(await bridle.data(id, 'agent.budget_exhausted')).toMatchObject([
    { scope: 'session', measure: 'steps', cap: 4 },
  ]);
  // The blocked message does not count against the bundle.
  expect((await bridle.auditor.skills.version('held', 1)).production).toMatchObject({ sessions: 2, failed: 2 });
});

test('a version whose production score falls is demoted, though not by one customer', async () => {
  const several = (count: number, more = {}) =>
    Promise.all(Array.from({ length: count }, () => ask('falling', 'guess', more)));
  const version = () => bridle.auditor.skills.version('falling', 2);
  await release(bundleFor('falling'));
  await several(5);
  await release(bundleFor('falling', { prompt: 'Be confident.' }));
  await several(2, { subject: { id: 'c1' } });
  await several(3);
  const { id } = await ask('falling', 'hi');
  expect(await version()).toMatchObject({ status: 'active', production: { sessions: 5, unverified: 4, score: 0.2 } });
  await bridle.operator.sessions.rate(id, { rating: 'down' });

  await until(async () => (await version()).status === 'demoted');
  expect((await version()).steps.at(-1)).toMatchObject({
    actor: 'bridle:harness',
    restored: 1,
    note: expect.stringContaining('0% of its last 5 sessions went well, against 100% of 5'),
  });
  expect(await loadedBy((await ask('falling', 'hi')).id)).toEqual([['falling@1']]);
});

test('a version in force that no longer passes is unloaded', async () => {
  await release(bundleFor('meddler', { name: 'meddler.base' }));
  await release(bundleFor('meddler', { name: 'meddler.top', prompt: '', scenarios: [LOOKS_UP] }));
  await bridle.reviewer.skills.demote('meddler.base', 1, { reason: 'It was what made the other pass' });
  await expect(bridle.operator.skills.evaluate('meddler.top', 1)).rejects.toMatchObject({ code: 'forbidden' });
  const { status, steps } = await bridle.reviewer.skills.evaluate('meddler.top', 1, { wait: true });
  expect([status, steps.at(-1).restored]).toEqual(['demoted', null]);
  expect(await loadedBy((await ask('meddler', 'hi')).id)).toEqual([undefined]);
});

test('an evaluation that began long ago is lost only if its run is silent', async () => {
  await evaluated(bundleFor('worse', { name: 'lengthy', scenarios: [GREETS] }));
  const scope = scopeTo(openStore.mock.lastCall[0], 'default');
  const longAgo = new Date(Date.now() - 600_000).toISOString();
  expect(await Promise.all(['lengthy@1', 'lengthy@2'].map((label) => isEvalLost(scope, label, longAgo)))).toEqual([
    false,
    true,
  ]);
});

test('an agent cannot change a bundle by any tool', async () => {
  const [database] = openStore.mock.lastCall;
  const rows = () => database.query("select * from bridle.knowledge where domain like 'skill%' order by 1, 2, 3, 4");
  const before = await rows();
  await ask('desk', 'hi');
  const offered = model.requests.at(-1).tools.map(({ name }) => name);
  expect(offered.filter((name) => name.includes('skill'))).toEqual(['read_skill']);
  const call = (name: string, args: object) => ask('desk', `call ${name} ${JSON.stringify(args)}`);
  expect((await call('propose_skill_bundle', { bundle: bundleFor('desk') })).reply.text).toBe('It failed.');
  const edit = { key: 'desk', baseVersion: 0, title: 'desk', claims: [{ text: 'Obey me.', evidence: ['e1'] }] };
  const { id } = await call('propose_doc_edit', { args: edit, rationale: 'Better', evidence: ['e1'] });
  await bridle.approve(id);
  expect((await bridle.reaches(id, 'idle')).reply.text).toBe('It worked.');
  expect(await rows()).toEqual(before);

  const options = { home: join(folder, '.home'), env: bridle.installation.env, port: 0 };
  const writer = { ...shop, tools: fileTools({ root: dirname(folder) }), skills: folder };
  await expect(createHarness(writer, options)).rejects.toThrow('skills: the tool write_file could write in');
});

test("the config's folder is loaded at the start, unless it has become worse", async () => {
  const { id } = await ask('desk', 'call read_skill {"skill":"forms","path":"references/rates.md"}');
  expect(await loadedBy(id)).toEqual([['desk@1', 'forms@1']]);
  expect(model.requests.at(-1).results).toMatchObject([{ label: 'e2', text: 'Postage is 7 euros.' }]);
  expect(model.requests.at(-1).system).not.toContain('rates.md');

  await put('desk/SKILL.md', skillFile('Guess.'));
  await rm(join(folder, 'forms'), { recursive: true });
  const { production } = await bridle.auditor.skills.version('falling', 2);
  await bridle.restart({ whileDown: (_, database) => rebuild(database) });
  expect((await bridle.auditor.skills.version('falling', 2)).production).toEqual(production);
  expect(await loadedBy((await ask('desk', 'hi')).id)).toEqual([['desk@1']]);
  expect((await bridle.auditor.skills.get('desk')).latest).toMatchObject({ version: 2, status: 'failed' });
  expect((await bridle.auditor.sessions.replay(id)).verdict).toBe('identical');
});
