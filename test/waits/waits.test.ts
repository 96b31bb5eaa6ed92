import { randomBytes } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { afterAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { delegateTool } from '../../index.ts';
import { resolveConfig } from '../../workers/features.ts';
import { createProject } from '../cli/bridle.ts';
import { expectAccessible, sees, useBrowser } from '../console/browser.ts';
import { hasFeature } from '../support/features.ts';
import { ownHarness, useHarness } from '../support/harness.ts';
import { historiesOf, textIn } from '../support/history.ts';
import { call, type Step, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { latch, until } from '../support/waiting.ts';

const SECRET = `whsec_${randomBytes(32).toString('base64')}`;
const provider = await useProvider();
const browser = await useBrowser();
const models = { fetch: { ...provider.model('anthropic'), privacy: 'partial' as const } };
const payments = {
  secret: SECRET,
  schema: z.object({ order: z.string(), cents: z.int() }),
  route: ({ order }) => ({ event: { name: 'hooked', key: order } }),
};
const config = {
  models,
  waits: true,
  learn: false,
  timeZone: 'Asia/Tokyo',
  guardrails: { input: [(text: string) => !text.includes('forbidden') || 'no'] },
  audiences: { customer: { checks: [], sequence: [] } },
  agents: {
    poller: { waits: { events: [] }, learn: false, tools: [stubTool('look', { tier: 'read' }), delegateTool()] },
    ...(hasFeature('scripts') && {
      coder: { waits: true, scripts: true, tools: [stubTool('look', { tier: 'read' })] },
    }),
    plain: { instructions: 'Help.' },
    saver: { limits: { writesPerTurn: 0 }, tools: [stubTool('save', { tier: 'write' })] },
  },
  ...(hasFeature('webhooks') && { ingress: { port: 0, webhooks: { payments } } }),
};
const bridle = await useHarness(config, { actors: [{ tenant: 'other', id: 'stranger', role: 'admin' }] });
const project = await createProject({ BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.operator });
afterAll(() => project.remove());
const { events, sessions } = bridle.operator;

const sleep = (when: string) => call('sleep', { when });
const waitFor = (name: string, more = {}) => call('wait_for_event', { name, ...more });
const resultsOf = async (id: string) =>
  (await bridle.data(id, 'agent.tool_returned')).map(({ ok, text }) => (ok ? JSON.parse(text) : text));
const ended = async (id: string) => (await bridle.reaches(id, 'idle')) && resultsOf(id);

async function waiting(steps: Step[], session = {}) {
  const script = provider.script(...steps, 'Ok.');
  const view = await bridle.run(script.input, session);
  expect(view.status).toBe('waiting');
  return { ...view, script };
}

describe.concurrent('sleep', () => {
  test('a poll between sleeps trips no breaker, runs after its sleep, and does the same in a tool replay', async () => {
    const times: number[] = [];
    const job = stub({ run: () => times.push(Date.now()) && 'pending' });
    const look = call('look', job.args);
    const steps = [look, look, look, look, [sleep('1s'), look], look, look, 'It is pending [e2].'];
    const { id, turn } = await bridle.run(provider.script(...steps, ...steps).input, { agent: 'poller' });

    expect([turn.state, job.runs.length]).toEqual(['replied', 7]);
    expect(times[4] - times[3]).toBeGreaterThanOrEqual(1000);
    expect(await bridle.auditor.sessions.replay(id, 'tool_replay')).toMatchObject({ verdict: 'identical' });
  });

  test("a local time is in the session's zone, and a stop or a close ends the wait", async () => {
    const date = new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 10);
    const [tokyo, utc] = await Promise.all(
      [{}, { timeZone: 'UTC' }].map((each) => waiting([sleep(`${date} 09:30`)], each)),
    );
    expect(tokyo).toMatchObject({ waits: [{ until: `${date}T00:30:00.000Z` }], pendingInputs: [] });
    expect(utc.waits[0].until).toBe(`${date}T09:30:00.000Z`);

    await Promise.all([sessions.stop(tokyo.id), sessions.close(utc.id)]);
    expect(await bridle.reaches(tokyo.id, 'idle')).toMatchObject({ turn: { state: 'stopped' }, waits: [] });
    await bridle.reaches(utc.id, 'closed');
  });

  test('a past time, an absurd one and a vague one get answers that the model can act on', async () => {
    const script = provider.script(['2020-01-01 09:00', '0s', '900 years', 'later'].map(sleep), 'Sorry.');
    await bridle.run(script.input);
    expect(script.results()).toEqual([
      expect.stringMatching(/not in the future: it is now \w+day \d{4}-/),
      expect.stringContaining('not in the future'),
      expect.stringMatching(/too far off. The latest is \w+day/),
      expect.stringContaining('a duration such as'),
    ]);
  });

  test('a message wakes every wait, the model is told, and the message has the next turn', async () => {
    const { id, script } = await waiting([[sleep('2h'), waitFor('never')], sleep('2h')]);
    const next = await bridle.say(id, provider.script('Hello.').input);

    expect(next).toMatchObject({ state: 'replied', reply: { text: 'Hello.' } });
    expect(script.results()).toEqual(Array(3).fill(expect.stringContaining('"outcome":"woken_early"')));
    expect((await bridle.data(id, 'agent.replied')).map(({ text }) => text)).toEqual(['Ok.', 'Hello.']);
  });

  test('only an agent that opts in has the tools, and its children do not', async () => {
    const child = provider.script('Ok.');
    const [plain, poller] = [
      provider.script('Hello.'),
      provider.script(call('delegate', { task: child.input }), 'Ok.'),
    ];
    await Promise.all([bridle.run(plain.input, { agent: 'plain' }), bridle.run(poller.input, { agent: 'poller' })]);
    const offered = ({ requests }) => JSON.stringify(requests[0].body.tools ?? []).match(/"(sleep|wait_for_event)"/g);
    expect([plain, poller, child].map(offered)).toEqual([null, ['"sleep"'], null]);

    const tools = [stubTool('sleep', { tier: 'read' })];
    expect(() => resolveConfig({ models, tools, waits: true }, {})).toThrow('already has a tool named sleep');
    expect(() => resolveConfig({ models, waits: { max: '9y' } }, {})).toThrow(/waits\.max/);
  });
});

describe.skipIf(!hasFeature('scripts')).concurrent('a script', () => {
  const coder = { agent: 'coder' };

  test('polls between sleeps, and its result is still a record', async () => {
    const job = stub({ run: (attempt) => (attempt < 8 ? 'pending' : 'done') });
    const code = `for (let n = 1; ; n++) {
      const state = await look(${JSON.stringify(job.args)});
      if (state !== 'pending') return state;
      if (n === 4) await sleep('1s');
    }`;
    const { reply } = await bridle.run(provider.script(call('run_script', { code }), 'It is done [e2].').input, coder);
    expect([job.runs.length, reply.evidence[0].kind]).toEqual([8, 'tool_result']);
  });

  test('waits for an event', async () => {
    const code = "return (await wait_for_event('scripted')).payload.state";
    const { id, script } = await waiting([call('run_script', { code })], coder);
    await events.raise({ name: 'scripted', payload: { state: 'shipped' } });
    await bridle.reaches(id, 'idle');
    expect(script.results()[0]).toContain('shipped');
  });

  test('that goes on sleeping does not keep a message waiting', async () => {
    const { id } = await waiting([call('run_script', { code: "for (;;) await sleep('1h')" })], coder);
    expect((await bridle.say(id, provider.script('Hello.').input)).reply.text).toBe('Hello.');
    const slept = (await bridle.data(id, 'agent.tool_returned')).filter(({ tool }) => tool === 'sleep');
    expect(slept.map(({ ok }) => ok)).toEqual([true, false]);
  });
});

describe.concurrent('an event', () => {
  test('reaches those of the tenant that wait for its name and key, masked, and as no record', async () => {
    const [mine, any, other] = await Promise.all(
      [{ key: 1042 }, { key: '' }, { key: '1043' }].map((key) => waiting([waitFor('paid', key)])),
    );
    expect(mine.waits).toMatchObject([{ event: { name: 'paid', key: '1042' } }]);
    const event = { name: 'paid', key: '1042', payload: { by: 'canary@example.com', card: '4111 1111 1111 1111' } };
    expect((await bridle.as('stranger').events.raise(event)).sessionIds).toEqual([]);
    expect((await events.raise(event)).sessionIds).toEqual([mine.id, any.id].sort());

    const { input_schema } = mine.script.requests[0].body.tools.find(({ name }) => name === 'wait_for_event');
    expect(input_schema.properties.key.type).toBe('string');
    const payload = { by: 'canary@example.com', card: '[card ending 1111]' };
    for (const { id } of [mine, any]) expect(await ended(id)).toMatchObject([{ outcome: 'event', payload }]);
    expect(mine.script.results()[0]).toMatch(/"by":"[^"]*EMAIL/);
    expect((await sessions.get(other.id)).status).toBe('waiting');
    const cited = await bridle.say(mine.id, provider.script('It is paid [e2].').input);
    expect(cited.reply.evidence).toMatchObject([{ label: 'e2', kind: 'input' }]);
    await sessions.close(mine.id);
    expect(textIn(await historiesOf(bridle.temporal, mine.id))).not.toMatch(/canary|\bpaid\b/);
  });

  test.each(['session', 'tenant'])(
    'for the %s that comes before its wait is kept, and a resend counts once',
    async (to) => {
      const thinking = latch<ReturnType<typeof call>>();
      const name = `early.${to}`;
      const id = await bridle.begin(
        provider.script(() => thinking.opened, waitFor(name, { deadline: '1s' }), 'Ok.').input,
      );
      const raise = (payload: number) =>
        to === 'session'
          ? sessions.raiseEvent(id, { name, payload }, { idempotencyKey: name })
          : events.raise({ name, payload }, { idempotencyKey: name });
      const [first, again] = await Promise.all([raise(1), raise(1)]);
      await expect(raise(2)).rejects.toMatchObject({ code: 'idempotency_key_reused' });
      thinking.open(waitFor(name));

      expect(again.id).toBe(first.id);
      expect(await ended(id)).toMatchObject([{ outcome: 'event', payload: 1 }, { outcome: 'timed_out' }]);
    },
  );

  test('that races its wait is never lost', async () => {
    await Promise.all(
      Array.from({ length: 8 }, async (_, key) => {
        const step = () => {
          setTimeout(() => events.raise({ name: 'race', key }), key * 15);
          return waitFor('race', { key });
        };
        const id = await bridle.begin(provider.script(step, 'Ok.').input);
        expect(await ended(id)).toMatchObject([{ outcome: 'event', key: `${key}` }]);
      }),
    );
  });

  test('ends one of two waits for it, and the other keeps its deadline', async () => {
    const { id, waits } = await waiting([[waitFor('twice'), waitFor('twice')]]);
    await sessions.raiseEvent(id, { name: 'twice' });
    await until(async () => expect((await bridle.reaches(id, 'waiting')).waits).toHaveLength(1));
    expect(waits).toContainEqual((await sessions.get(id)).waits[0]);
    await sessions.raiseEvent(id, { name: 'twice', payload: 'forbidden' });
    expect(await ended(id)).toEqual([
      { outcome: 'event', now: expect.any(String), name: 'twice' },
      expect.stringContaining('withheld'),
    ]);
  });

  test("reaches a customer's session only with its subject", async () => {
    const event = { name: 'shipped', key: 'A-1' };
    await events.raise({ ...event, subjectId: 'bob', payload: 'bob' });
    await events.raise({ ...event, payload: 'staff' });
    const { id } = await waiting([waitFor('shipped', { key: 'A-1' })], {
      audience: 'customer',
      subject: { id: 'ada' },
    });
    const { token } = await sessions.customerToken(id);
    const seen = await fetch(`${bridle.url}/v1/customer/session`, { headers: { authorization: `Bearer ${token}` } });
    expect(await seen.json()).toEqual({ status: 'waiting', confirmations: [], inputs: [] });
    for (const subjectId of [undefined, 'bob'])
      expect((await events.raise({ ...event, subjectId })).sessionIds).toEqual([]);
    await events.raise({ ...event, subjectId: 'ada', payload: 'ada' });
    expect(await ended(id)).toMatchObject([{ payload: 'ada' }]);
  });

  test('that is malformed, too large, one too many or too late is refused', async () => {
    const { id } = await waiting([waitFor('wanted')]);
    const raise = (event: object) => sessions.raiseEvent(id, { name: 'unwanted', ...event });
    await expect(raise({ name: 'two words' })).rejects.toMatchObject({ code: 'invalid_request' });
    await expect(raise({ payload: 'x'.repeat(70_000) })).rejects.toMatchObject({ code: 'too_large' });
    for (let count = 0; count < 100; count++) await raise({});
    await expect(raise({})).rejects.toMatchObject({ code: 'inbox_full' });
    await raise({ name: 'wanted', payload: 'x '.repeat(30_000) });
    expect(await ended(id)).toMatchObject([{ outcome: 'event' }]);
    await sessions.close(id);
    await expect(raise({})).rejects.toMatchObject({ code: 'session_closed' });
  });

  test.skipIf(!hasFeature('webhooks'))('comes from a webhook, once for each delivery', async () => {
    const { id } = await waiting([waitFor('hooked', { key: 'B-7' }), waitFor('hooked', { deadline: '1s' })]);
    const [body, at] = [JSON.stringify({ order: 'B-7', cents: 500 }), new Date()];
    const headers = {
      'webhook-id': 'one',
      'webhook-timestamp': String(Math.floor(at.getTime() / 1000)),
      'webhook-signature': new Webhook(SECRET).sign('one', at, body),
    };
    const deliver = async () =>
      (await fetch(`${bridle.ingressUrl}/webhooks/payments`, { method: 'POST', body, headers })).json();
    expect([await deliver(), await deliver()]).toMatchObject([{ sessionIds: [id] }, { sessionIds: [] }]);
    expect(await ended(id)).toMatchObject([{ payload: { cents: 500 } }, { outcome: 'timed_out' }]);
  });
});

describe('those who watch', () => {
  test('the command stays through a short wait, says what a long one is for, and raises the event', async () => {
    const script = provider.script(sleep('2s'), waitFor('built', { key: 'v2' }), 'Ok.');
    const { code, stdout, stderr } = await project.run(['run', script.input]);
    expect(stdout).toMatch(/The agent waits for the event built with the key v2 until \d{4}-/);
    expect(code).toBe(3);
    const raised = await project.run(['raise', 'built', '--key', 'v2', '--payload', '{"ok":true}']);
    expect(raised.stdout).toBe('Raised built for 1 session.\n');
    expect((await ended(/Session (\w+) is waiting/.exec(stderr)[1]))[1].payload).toEqual({ ok: true });
  });

  test('a chat shows the wait, and takes the message that wakes it', async () => {
    const chat = project.start(['chat']);
    chat.child.stdin.write(`${provider.script(sleep('3d'), 'Ok.').input}\n`);
    await chat.printed('The agent sleeps until');
    chat.child.stdin.write(`${provider.script('Hello again.').input}\n`);
    await chat.printed('Hello again.');
    chat.child.stdin.end();
    expect((await chat.ended).code).toBe(0);
  });

  test.skipIf(!browser)('the console shows a wait, its end, and a turn that was cut short', async () => {
    const { id } = await waiting([waitFor('signed', { key: '<b>7</b>' })]);
    const { url } = await bridle.operator.signIn.link({});
    const page = await browser.open(url.replace('/console/', `/console/sessions/${id}`));
    const go = (path: string) => page.goto(`${bridle.url}/console/sessions/${path}`);
    await sees(page, /waits for the event signed with the key <b>7<\/b> until/);
    await expectAccessible(page);
    await go(`${id}/timeline`);
    await sees(page, /^Waits until/);
    await sessions.raiseEvent(id, { name: 'signed', key: '<b>7</b>' });
    await sees(page, 'Event raised');
    await page.getByRole('region', { name: 'Waits' }).waitFor({ state: 'detached' });

    const cut = await bridle.run(provider.script(call('save', stub().args), 'Sorry.').input, { agent: 'saver' });
    await go(cut.id);
    await sees(page, 'it reached limits.writesPerTurn (0)');
  });

  test.skipIf(!hasFeature('evals'))('a scenario does not wait', async () => {
    const script = provider.script(sleep('3d'), waitFor('a'), waitFor('b'), 'Ok.');
    const tools = [{ tool: 'wait_for_event', args: { name: 'b' }, result: { outcome: 'event' } }];
    const scenario = { name: 'waits', input: script.input, tools, expect: { state: 'replied' as const } };
    const { id } = await bridle.admin.evals.start({ scenarios: [scenario] });
    await until(async () => expect((await bridle.admin.evals.get(id)).verdict).toBe('passed'));
    expect(script.results().map((text) => /"outcome":"(\w+)"/.exec(text)?.[1])).toEqual([
      'slept',
      'timed_out',
      'event',
    ]);
  });
});

test('a wait outlasts the idle timeout, and erasure takes the copies of its events', async () => {
  const own = await ownHarness({ models, waits: true, idleTimeout: '200ms' });
  await own.operator.events.raise({ name: 'kept' });
  await own.operator.events.raise({ name: 'untaken', subjectId: 'ada' });
  await own.operator.events.raise({ name: 'taken', payload: 'secret' });
  const { input } = provider.script(sleep('1s'), waitFor('taken'), waitFor('never'));
  const { id, waits } = await own.run(input, { subject: { id: 'ada' } });
  expect(waits).toMatchObject([{ event: { name: 'never' } }]);

  await own.admin.subjects.erase({ subjectId: 'ada' });
  own.tampered.add(id);
  await own.restart({
    async whileDown({ database }) {
      const rows = await database.query('select content from bridle.raised_events');
      expect(rows.map(({ content }) => JSON.parse(content).name)).toEqual(['kept']);
      expect(await database.query('select from bridle.event_listeners')).toEqual([]);
    },
  });
});
