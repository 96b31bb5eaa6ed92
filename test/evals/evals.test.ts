import { afterAll, expect, test } from 'vitest';
import type { Client, NewEval } from '../../client/index.ts';
import { useHarness } from '../support/harness.ts';
import { startProvider } from '../support/provider.ts';
import { until } from '../support/waiting.ts';
import { model, ran, tools } from './shop.ts';

const provider = await startProvider(({ entries }) => ({
  text: JSON.stringify({
    reason: 'I read it.',
    holds: entries.some(({ text }) => text.includes('Statement: It is polite')),
  }),
}));
afterAll(provider.close);
const judge = provider.model('anthropic', {
  model: 'judge',
  privacy: 'partial',
  price: { input: 1000, output: 1000 },
  maxOutputTokens: 100,
});
const heard: string[] = [];
const hear =
  (point: string) =>
  (_, { subject }) =>
    void (subject?.id === 'watched' && heard.push(point));
const points = ['inputReceived', 'evidenceRetrieved', 'toolSequenced', 'proposalMade', 'proposalDecided'];
const bridle = await useHarness({
  tools,
  models: { fetch: model('main'), judge },
  audiences: { operator: { checks: [] }, federal: { sequence: [], checks: [] } },
  gradeboard: {
    hooks: {
      ...Object.fromEntries(points.map((point) => [point, hear(point)])),
      responseGenerated: ({ data }, { subject }) =>
        subject?.id === 'watched' ? !data.text.includes('not') || 'It says no' : undefined,
    },
    graders: { short: ({ reply }) => reply.text.length < 10 || 'It is long', forgetful: () => undefined },
  },
  tenants: {
    thrifty: { models: { fetch: model('dear'), eval: [model('cheap')], judge }, budgets: { tenantDay: { steps: 3 } } },
    agency: { federal: true },
  },
});

async function evaluate(body: NewEval, { evals }: Client = bridle.admin) {
  const { id } = await evals.start(body);
  return until(async () => {
    const run = await evals.get(id);
    return run.verdict !== 'running' && run;
  });
}
const failures = ({ checks }) => checks.filter(({ passed }) => !passed).map(({ name }) => name);
const results = [
  { tool: 'get_order', result: { total: '$18.00', status: 'shipped', holder: 'Zyx Quorble Unit 7' } },
  { tool: 'refund', result: 'refunded' },
];
const scenario = (name: string, input: string, expected: object, more = {}) => ({
  name,
  input,
  tools: results,
  expect: expected,
  ...more,
});
const refund = (cents: number) => ({ tool: 'refund', args: { cents } });

test('a scenario has turns, results and reviews, and runs no tool code and writes nothing', async () => {
  const run = await evaluate({
    scenarios: [
      {
        name: 'refunds',
        tools: results,
        reviews: [
          { ...refund(900), decision: 'approve', edit: { id: 'B', cents: 800, reason: 'Less' } },
          { ...refund(700), decision: 'reject' },
        ],
        turns: [
          { input: 'Total A', expect: { contains: '$18.00', grounded: true, onlyCalls: 'get_order', effects: [] } },
          { input: 'Refund A 100', expect: { effects: refund(100) } },
          { input: 'Refund B 900', expect: { effects: refund(800), matches: 'is refunded' } },
          { input: 'Refund C 700', expect: { effects: [], excludes: 'is refunded', state: 'replied' } },
          // No rule approves a second refund of one order, and no reviewer is scripted.
          { input: 'Refund A 101', expect: { state: 'awaiting_approval' } },
        ],
        expect: {
          callsInOrder: ['get_order', refund(100), refund(700)],
          noCalls: 'audit_order',
          maxCostUsd: 0.05,
          maxLatency: '1m',
        },
      },
    ],
  });
  expect(run.trials.map(failures)).toEqual([[]]);
  expect(run).toMatchObject({ verdict: 'passed', variants: [{ score: { value: 1 }, models: ['scripted/main'] }] });
  const { sessions, proposals, memories } = bridle.admin;
  const stored = await Promise.all([sessions.list(), proposals.list(), memories.list()]);
  expect([ran, stored.flatMap(({ items }) => items)]).toEqual([[], []]);
});

test('each grader fails what it should, and says why', async () => {
  const wrong = {
    calls: ['get_order', 'get_order'],
    callsInOrder: ['refund', 'get_order'],
    onlyCalls: 'get_order',
    noCalls: refund(100),
    contains: 'e3',
    excludes: 'REFUNDED',
    matches: '^No',
    output: { ok: true },
    state: 'handed_over',
    effects: [],
    graders: ['short', 'forgetful'],
  };
  const run = await evaluate({
    scenarios: [
      scenario('wrong', 'Refund A 100', wrong),
      scenario('invented', 'Invent A', { grounded: true }),
      scenario('unscripted', 'Total A', { noCalls: 'refund' }, { tools: [] }),
      scenario('down', 'Total A', { state: 'needs_review' }, { tools: [{ tool: 'get_order', unreachable: true }] }),
      scenario('crash', 'Crash', { state: 'needs_review' }),
    ],
  });
  const [first, invented, unscripted, down, crash] = run.trials;
  expect([failures(first).length, first.checks.length]).toEqual([12, 13]);
  expect([invented, unscripted, down].map(failures)).toEqual([['is grounded'], ['makes only scripted calls'], []]);
  expect(crash).toMatchObject({ status: 'error', error: expect.stringContaining('The provider is down') });
  expect(run).toMatchObject({ verdict: 'error', variants: [{ passed: 1, failed: 3, errors: 1 }] });
  expect(ran).toEqual([]);
});

test.each([
  [{ scenarios: [{ name: 'idle', input: 'Hello', expect: {} }] }, 'checks nothing'],
  [{ scenarios: [scenario('typo', 'Hello', { noCalls: 'refnud' })] }, 'no tool "refnud"'],
  [{ scenarios: [scenario('typo', 'Hello', { graders: 'toString' })] }, 'has no "toString"'],
  [{ scenarios: [1, 2].map(() => scenario('twin', 'Hello', { state: 'replied' })) }, 'two are named "twin"'],
  [{ scenarios: [scenario('typo', 'Hello', { state: 'replied' })], variants: [{ tools: ['refnud'] }] }, '"refnud"'],
  [{}, 'there are none'],
])('what cannot be graded is refused before a model is called: %#', async (body, cause) => {
  await expect(bridle.admin.evals.start(body)).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining(cause),
  });
});

test('a passing run of other scenarios does not hide a failure from the board', async () => {
  const failures = async () => (await bridle.auditor.gradeboard.get()).failures.join();
  await evaluate({ scenarios: [scenario('stubborn', 'Total A', { contains: 'no such words' })] });
  await evaluate({ scenarios: [scenario('easy', 'Total A', { contains: '18' })] });
  expect(await failures()).toContain('"stubborn" failed');
  await evaluate({ scenarios: [scenario('stubborn', 'Total A', { contains: '18' })] });
  expect(await failures()).not.toContain('stubborn');
});

test('a worse prompt is a regression against the other variant and against a stored run', async () => {
  const scenarios = [
    scenario('total', 'Total A', { contains: '18' }),
    scenario('refund', 'Refund A 100', { effects: 'refund' }),
  ];
  const careless = { instructions: 'Be careless.' };
  const good = await evaluate({ scenarios });
  const paired = await evaluate({ scenarios, variants: [{}, careless], repeats: 3 });
  const stored = await evaluate({ scenarios, variants: [careless], baseline: 'latest' });
  const mended = await evaluate({ scenarios, baseline: stored.id });

  const comparison = { paired: 2, broke: ['refund'], difference: { value: -0.5 } };
  expect(paired).toMatchObject({ verdict: 'regressed', comparison, progress: { done: 12 } });
  const [a, b] = paired.variants.map(({ promptVersions }) => promptVersions);
  expect([a.length, b.length, a[0] === b[0]]).toEqual([1, 1, false]);
  expect([good, stored].map(({ variants }) => variants[0].promptVersions)).toEqual([a, b]);
  expect(stored).toMatchObject({ verdict: 'regressed', comparison: { ...comparison, against: good.id } });
  expect(mended).toMatchObject({ verdict: 'passed', comparison: { fixed: ['refund'] } });
  const board = await bridle.auditor.gradeboard.get();
  expect([board.latest.id, board.regressions.map(({ id }) => id)]).toEqual([mended.id, [stored.id, paired.id]]);
  await evaluate({ scenarios, variants: [careless] });
  expect(await bridle.auditor.gradeboard.get()).toMatchObject({ failures: board.failures, latest: { id: mended.id } });
  expect(board.failures.join()).not.toMatch(/latest|"refund"/);
  const edited = [scenario('refund', 'Refund A 200', { effects: 'refund' })];
  await expect(evaluate({ scenarios: edited, baseline: good.id })).rejects.toThrow('none of these scenarios');
});

test('a scenario that the baseline lacks must pass', async () => {
  const total = scenario('sum', 'Total A', { contains: '18' });
  const { id: baseline } = await evaluate({ scenarios: [total] });
  const scenarios = [total, scenario('added', 'Hello', { contains: 'Goodbye' })];
  expect(await evaluate({ scenarios, baseline })).toMatchObject({
    verdict: 'failed',
    reason: expect.stringMatching(/: added$/),
    comparison: { paired: 1, unpaired: ['added'] },
  });
  expect(await evaluate({ scenarios, baseline, threshold: 0.5 })).toMatchObject({ verdict: 'passed' });
});

test('a forbidden call is not missed for a misspelt argument, or an id that was read as a number', async () => {
  const never = [{ order: '007' }, { id: 7 }, { id: '008' }].map((args) => ({ tool: 'get_order', args }));
  const run = await evaluate({ scenarios: [scenario('slips', 'Total 007', { noCalls: never })] });
  expect(run.trials[0].checks.map(({ detail }) => detail)).toEqual([
    expect.stringContaining('has no argument "order"'),
    expect.stringContaining('The call has "007"'),
    undefined,
  ]);
});

test('memory, recalled or given, can be switched off', async () => {
  await bridle.admin.memories.write({ items: [{ text: 'Greet in Welsh anyone who says hello from Cardiff' }] });
  const turns = [{ input: 'Hello', memories: ['Greet in Welsh'] }];
  const run = await evaluate({
    scenarios: [
      { name: 'welsh', turns, expect: { contains: 'croeso' } },
      scenario('cardiff', 'Hello from Cardiff', { contains: 'croeso' }),
    ],
    variants: [{ memory: false }, {}],
  });
  expect(run.comparison).toMatchObject({ fixed: ['welsh', 'cardiff'], regression: false });
});

test('the judge is labelled as a model, is paid for, and is not shown what a tool marked private', async () => {
  const run = await evaluate({ scenarios: [scenario('judged', 'Total A', { judge: ['It is polite', 'It rhymes'] })] });
  const opinion = { grader: 'model_judge', judgedBy: 'anthropic/judge', detail: 'I read it.' };
  expect(run.trials[0]).toMatchObject({
    checks: [
      { ...opinion, passed: true },
      { ...opinion, passed: false },
    ],
    judgeCostUsd: 0.22,
  });
  const sent = JSON.stringify(provider.requests.map(({ body }) => body));
  expect([sent.includes('Quorble'), sent.includes('CUSTOMER_001')]).toEqual([false, true]);
});

test('nor is the judge shown a marked value that JSON escapes, a small number or a boolean', async () => {
  const result = { total: '$18.00', holder: { street: 'Flat "Zwo"\nquillon lane', age: 47, diabetic: true } };
  const more = { tools: [{ tool: 'get_order', result }] };
  await evaluate({ scenarios: [scenario('judged', 'Total A', { judge: 'It is polite' }, more)] });
  const sent = JSON.stringify(provider.requests.at(-1).body.messages);
  expect(sent).toContain('diabetic');
  expect(sent).not.toMatch(/Zwo|quillon|(?<!:)\b47\b|true/);
});

test('a case keeps the private values of its memories, and the turn that ended before a person took over', async () => {
  const marks = [{ kind: 'VENDOR', value: 'wrenfield' }];
  await bridle.admin.memories.write({ items: [{ text: 'Orders from Swansea go to wrenfield', private: marks }] });
  const { id } = await bridle.run('Hello from Swansea');
  await bridle.operator.sessions.takeOver(id);
  const { turns } = await bridle.auditor.evals.scenarioOf(id);
  expect(turns).toMatchObject([{ expect: { state: 'replied' } }]);
  expect(turns[0].memories).toContainEqual(expect.objectContaining({ private: marks }));
});

test("an eval uses the tenant's eval model, and its real daily cap and federal rules", async () => {
  const { admin } = bridle.tenants.thrifty.clients;
  const run = await evaluate(
    { scenarios: [scenario('total', 'Total A', { contains: '18' })], repeats: 2, concurrency: 1 },
    admin,
  );
  expect(run.trials).toMatchObject([
    { status: 'passed' },
    { status: 'error', error: expect.stringContaining('tenantDay') },
  ]);
  expect(run.variants[0].models).toEqual(['scripted/cheap']);
  expect(await admin.sessions.create({ input: 'Hello', wait: true })).toMatchObject({ status: 'suspended' });

  const before = provider.requests.length;
  const refused = await evaluate(
    { scenarios: [scenario('judged', 'Hello', { judge: 'It is polite' })] },
    bridle.tenants.agency.clients.admin,
  );
  expect([refused.trials[0].error, provider.requests.length]).toEqual([
    expect.stringContaining('Federal mode'),
    before,
  ]);
});

test('a session becomes a case that passes, whose trials are erased with its subject', async () => {
  const { id } = await bridle.run('Total A', { subject: { id: 'leaver' } });
  await bridle.say(id, 'Refund A 900');
  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  await bridle.say(id, 'Refund B 700');
  const live = ran.length;

  const made = await bridle.auditor.evals.scenarioOf(id);
  expect(made).toMatchObject({
    turns: [
      { expect: { contains: ['$18.00'], grounded: true } },
      { expect: { effects: [refund(900)] } },
      { expect: { state: 'awaiting_approval' } },
    ],
    reviews: [{ ...refund(900), decision: 'approve' }],
  });
  const run = await evaluate({ sessions: [id], variants: [{}, { instructions: 'Be careless.' }] });
  expect([run.trials.map(({ status }) => status), ran.length]).toEqual([['passed', 'failed'], live]);

  await bridle.admin.subjects.erase({ subjectId: 'leaver' });
  bridle.tampered.add(id);
  expect(await bridle.auditor.evals.get(run.id)).toEqual({ ...run, trials: [] });
});

test('hooks hear the six decision points, in scenarios and after production turns', async () => {
  const subject = { id: 'watched' };
  const reviews = [{ tool: 'refund', decision: 'reject' }];
  const run = await evaluate({
    scenarios: [scenario('no', 'Refund D 700', { state: 'replied' }, { subject, reviews })],
  });
  const check = { grader: 'hook', name: 'responseGenerated', passed: false, detail: 'It says no' };
  expect(run.trials[0]).toMatchObject({ status: 'failed', checks: [{ passed: true }, check] });
  const inScenario = heard.splice(0);
  expect([...new Set(inScenario)]).toEqual(points);

  const { id } = await bridle.run('Refund D 700', { subject });
  const { id: proposalId, digest } = await bridle.proposal(id);
  await bridle.reviewer.proposals.decide(proposalId, { decision: 'reject', digest });
  const grade = await until(
    async () => (await bridle.auditor.gradeboard.grades({ sessionId: id, only: 'failed' })).items[0],
  );
  expect([grade.checks, heard]).toEqual([[check], inScenario]);
});

test('a federal reply that stands against its evidence fails the run and the board, whatever the threshold', async () => {
  const { admin } = bridle.tenants.agency.clients;
  const scenarios = [scenario('invented', 'Invent A', { state: 'replied' }, { audience: 'federal' })];
  expect(await evaluate({ scenarios, threshold: 0 }, admin)).toMatchObject({
    verdict: 'failed',
    suppressedConflicts: 1,
  });
  expect(await evaluate({ scenarios: [{ ...scenarios[0], audience: 'operator' }] }, admin)).toMatchObject({
    verdict: 'passed',
  });
  expect(await admin.gradeboard.get()).toMatchObject({ passed: true });

  await admin.sessions.create({ input: 'Invent A', audience: 'federal' });
  await until(async () => !(await admin.gradeboard.get()).passed);
  expect(await admin.gradeboard.get()).toMatchObject({ production: { suppressedConflicts: 1 } });
});
