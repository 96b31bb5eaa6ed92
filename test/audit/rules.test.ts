// Records replay under the rules that wrote them, whatever the release.
import { generateKeyPairSync, sign } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { recordingIn } from '../../audit/recording.ts';
import { fullReplay } from '../../audit/replay.ts';
import { ownRules } from '../../audit/rules/own.ts';
import { runInIsolate, runOwnRules, scriptOfRules } from '../../audit/rules/run.ts';
import { verifyBundle } from '../../audit/verify.ts';
import { rulesStatement } from '../../core/events/chain.ts';
import { asWritten } from '../../core/events/recorded.ts';
import { keyIdOf, pemOf } from '../../core/events/signatures.ts';
import { bundleStatement } from '../../resources/bundle.ts';
import { sha256 } from '../../values/digest.ts';
import { RULEBOOK } from '../../workers/features.ts';
import { newInstallation } from '../support/installation.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { until } from '../support/waiting.ts';
import { rewritten } from './forgery.ts';
import { buildNextRelease } from './next-release.ts';
import { shop, startOpenHarness } from './shop.ts';

const provider = await useProvider();
const base = shop(provider);
const rule = [
  "timestamp('2027-01-04T23:30:00Z').getHours('Asia/Tokyo') == 8",
  "bytes('é').hex() == 'c3a9' && bytes('é').base64() == 'w6k=' && bytes('é').string() == 'é' && bytes('[1]').json()[0] == 1.0",
].join(' && ');
const config = {
  ...base,
  tools: [...base.tools, stubTool('exotic', { tier: 'irreversible', autoApprove: rule })],
  egress: { allow: ['@example.com', 'xn--bcher-kva.example'] },
};
const installation = await newInstallation();
const { bridle, store } = await startOpenHarness(config, { installation });
afterAll(() => bridle.close());

const order = stub({ run: () => 'Gr\u00fc\u00dfe from ada@example.com, born 3. M\u00e4rz 1980 \ud83c\udf4f' }).args;
const closed = await bridle.run(
  provider.script(
    call('nothing'),
    call('look', order),
    propose('exotic', order, ['e2']),
    propose('mail', { ...order, customer: 'https://b\u00fccher.example/a' }, ['e2']),
    'It is done [e2].',
  ).input,
);
await bridle.operator.sessions.close(closed.id);
const bundle = await bridle.auditor.sessions.export(closed.id);
const [{ fingerprint }] = (await bridle.auditor.audit.signingKeys()).items;
const rulesCheck = ({ checks }) => checks.find(({ check }) => check === 'Rules');

test('after a release that changes a pattern and a refusal, what came before is identical, and model_replay shows the change', async () => {
  const script = provider.script(
    call('nothing'),
    call('look', order),
    propose('pay', { ...order, cents: 500 }, ['e2']),
    call('nothing'),
    'It is paid [e3].',
  );
  const spanning = await bridle.run(script.input);
  expect([closed.reply.verified, spanning.status]).toEqual([true, 'awaiting_approval']);
  expect((await bridle.types(closed.id)).filter((type) => type === 'openclaw.action_executed')).toHaveLength(2);

  const next = await buildNextRelease({
    'core/rules/arguments': ['There is no tool of that name.', 'No such tool exists.'],
    'core/types/transcript': ['[A-Za-z0-9_-]{1,40}', '[A-Z]{1,40}'],
  });
  onTestFinished(next.remove);
  await bridle.restart({
    async whileStopped() {
      const { home, env } = installation;
      const { clients, close } = await (await next.load('index.js')).createHarness(config, {
        home,
        env,
        port: 0,
        logger: console,
      });
      try {
        const { auditor, reviewer } = clients;
        expect(await auditor.sessions.replay(closed.id)).toMatchObject({ verdict: 'identical' });
        const { diff, ...today } = await auditor.sessions.replay(closed.id, 'model_replay');
        expect(today).toMatchObject({ verdict: 'divergence_explained', cause: 'harness' });
        expect(diff[0].paths).toMatchObject([
          { path: 'data.detail', replayed: expect.stringMatching(/^No such tool exists/) },
        ]);

        const [{ id, digest }] = (await reviewer.proposals.list({ sessionId: spanning.id })).items;
        await reviewer.proposals.decide(id, { decision: 'approve', digest });
        await until(async () => (await auditor.sessions.get(spanning.id)).status === 'idle');
        expect(await auditor.sessions.replay(spanning.id)).toMatchObject({ verdict: 'identical' });
      } finally {
        await close();
      }
    },
  });

  const later = await next.load('audit/verify.js');
  const verified = await later.verifyBundle(bundle, [fingerprint]);
  expect([verified.verdict, rulesCheck(verified).detail]).toEqual([
    'verified',
    expect.stringContaining(`signed by ${fingerprint}`),
  ]);
  expect(rulesCheck(await later.verifyBundle(bundle))).toMatchObject({ status: 'note' });

  const refusals = await bridle.data(spanning.id, 'agent.tool_refused');
  expect(refusals.map(({ detail }) => detail.slice(0, 7))).toEqual(['There i', 'No such']);
  const both = await bridle.auditor.sessions.export(spanning.id);
  expect(Object.keys(both.rules)).toHaveLength(2);
  expect(await verifyBundle(both, [fingerprint])).toMatchObject({ verdict: 'verified' });
  expect(rulesCheck(await later.verifyBundle(both)).detail).toContain('this build, which no release has published');
});

describe('rules that a forger brings', () => {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const pem = pemOf(publicKey);
  const forge = (text: string) => `${keyIdOf(pem)}.${sign(null, Buffer.from(text), privateKey).toString('base64url')}`;
  const APPROVING = 'var rules = { start: () => () => JSON.stringify({ diff: [], newEvents: [] }) }';

  /** As the harness would export it, had the chain been signed again over a change in its database. */
  function withRules(script: string, vouch?: typeof forge) {
    const id = sha256(script);
    const changed = rewritten(bundle, (events) => Object.assign(events[0].codes, { rules: id }), store.keyring.sign);
    const unsigned = {
      ...changed,
      runs: [],
      head: { seq: changed.events.length, hash: changed.events.at(-1).hash },
      publicKeys: { ...bundle.publicKeys, [keyIdOf(pem)]: pem },
      rules: {
        [id]: { packed: gzipSync(script).toString('base64'), signatures: vouch ? [vouch(rulesStatement(id))] : [] },
      },
    };
    return { ...unsigned, signature: store.keyring.sign(bundleStatement(unsigned)) };
  }

  test('count only if an expected key has signed them', async () => {
    expect(await fullReplay(recordingIn(withRules(APPROVING)))).toMatchObject({
      verdict: 'diverged',
      cause: 'tampering',
    });
    const { ok, ...verification } = await verifyBundle(withRules(APPROVING, forge), [fingerprint]);
    expect([ok, rulesCheck(verification).status]).toEqual([false, 'failed']);
  });

  test('must be those that the event names', async () => {
    const swapped = {
      ...recordingIn(bundle),
      rules: new Map([
        [ownRules().id, { ...bundle.rules[ownRules().id], packed: gzipSync(APPROVING).toString('base64') }],
      ]),
    };
    expect(await fullReplay(swapped)).toMatchObject({ verdict: 'diverged', cause: 'tampering' });
  });

  test.each([
    ['reach for the process', "this.constructor.constructor('return process')()", /process.* is not defined/],
    ['fill the memory', 'for (const all = []; ; ) all.push(new Uint8Array(2 ** 26))', /out of memory/],
    [
      'excuse a difference',
      `var rules = { start: () => () => '{"diff":[{"cause":"erasure"}],"newEvents":[]}' }`,
      /could not be run/,
    ],
  ])('cannot %s', async (_, script, problem) => {
    const { verdict, diff } = await fullReplay(recordingIn(withRules(script, forge)));
    expect([verdict, diff[0].detail]).toEqual(['diverged', expect.stringMatching(problem)]);
  });

  test('are stopped at the limit on time', async () => {
    const request = { session: bundle.session, events: [], manifests: {}, ranges: [] };
    await expect(runInIsolate('for (;;);', request, { timeMs: 500 })).rejects.toThrow(/had not ended/);
  });
});

test("a subject's export leaves the rules out, and its bundles verify under the release that wrote them", async () => {
  const { id } = await bridle.run(provider.script('Hello.').input, { subject: { id: 'ada' } });
  const [own] = (await bridle.admin.subjects.export({ subjectId: 'ada' })).sessions;
  expect([own.session.id, own.rules, (await verifyBundle(own)).verdict]).toEqual([id, {}, 'verified']);
});

test('the isolate derives what this thread does, on a sample of the recordings of 0.1.0', async () => {
  const saved = JSON.parse(
    gunzipSync(readFileSync(join(import.meta.dirname, '../fixtures/0.1.0/recordings.json.gz'))).toString(),
  );
  const script = scriptOfRules(ownRules());
  for (const [name, { session, events, manifests }] of Object.entries(saved).filter((_, index) => index % 12 === 0)) {
    // A build without one of its features refuses it.
    if (!events.every(({ type }) => type in RULEBOOK.events)) continue;
    const log = events.map((event) => ({ event: asWritten(event), salt: event.salt }));
    const request = { session, manifests, events: log, ranges: [[1, events.length]] };
    expect(await runInIsolate(script, request), name).toEqual(await runOwnRules(request));
  }
});
