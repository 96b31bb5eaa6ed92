import { generateKeyPairSync, sign as signWith } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { parseBundle } from '../../audit/bundle-file.ts';
import { verifyBundle } from '../../audit/verify.ts';
import type { RecordedEvent } from '../../core/events/recorded.ts';
import { keyIdOf, pemOf } from '../../core/events/signatures.ts';
import type { AuditBundle } from '../../resources/bundle.ts';
import { bundleStatement } from '../../resources/bundle.ts';
import { CHECKOUT, createProject } from '../cli/bridle.ts';
import { useProvider } from '../support/scripts.ts';
import { until } from '../support/waiting.ts';
import { rewritten } from './forgery.ts';
import { closeAndArchive, eventfulSession, shop, startOpenHarness } from './shop.ts';

const provider = await useProvider();
const { bridle, store } = await startOpenHarness(shop(provider));
afterAll(() => bridle.close());
const project = await createProject({ BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.auditor });
afterAll(project.remove);

const PERSON = 'zelmira';
const { id } = await eventfulSession(bridle, provider, PERSON);
const open = await bridle.auditor.sessions.export(id);
await closeAndArchive(bridle, id);
const bundle = await bridle.auditor.sessions.export(id);
const [{ fingerprint }] = (await bridle.auditor.audit.signingKeys()).items;

const failures = async (changed: AuditBundle, keys?: string[]) =>
  (await verifyBundle(changed, keys)).checks.filter(({ status }) => status === 'failed').map(({ check }) => check);

/** What the harness would export, had the change been made in its database. */
function exportedAgain(changed: AuditBundle, sign = store.keyring.sign): AuditBundle {
  const { seq = 0, hash = '' } = changed.events.at(-1) ?? {};
  const unsigned = { ...changed, head: { seq, hash } };
  return { ...unsigned, signature: sign(bundleStatement(unsigned)) };
}

test('a bundle verifies, of an open session too, and history has each of its steps', async () => {
  const { verdict, signer, checks } = await verifyBundle(bundle, [fingerprint]);
  expect([verdict, signer, checks.map(({ status }) => status)]).toEqual(['verified', fingerprint, Array(7).fill('ok')]);
  const steps = new Set(bundle.events.map(({ source }) => source).filter((source) => source.includes('-')));
  expect(checks[5].detail).toBe(`${steps.size} steps agree with the log, in ${bundle.runs.length} runs`);
  expect(bundle.events.map(({ type }) => type)).toEqual(
    expect.arrayContaining(['agent.context_compacted', 'agent.tool_dead_lettered', 'openclaw.action_approved']),
  );
  expect((await verifyBundle(open)).verdict).toBe('verified');
});

describe('tampering', () => {
  const place = fc.nat(bundle.events.length - 1);
  const withBody = fc.constantFrom(...bundle.events.flatMap(({ body }, index) => (body ? [index] : [])));
  const twoOf = (each: fc.Arbitrary<number>) => fc.uniqueArray(each, { minLength: 2, maxLength: 2 });

  function alter(holder: object, key: string, choice: number): void {
    const value = holder[key];
    const keys = value && typeof value === 'object' ? Object.keys(value) : [];
    if (keys.length > 0) alter(value, keys[choice % keys.length], Math.floor(choice / keys.length));
    else holder[key] = typeof value === 'number' ? value + 1 : `${value}x`;
  }

  type Change = (events: RecordedEvent[]) => unknown;
  const changes: Record<string, fc.Arbitrary<Change>> = {
    'altering an event': fc.tuple(place, fc.nat()).map(
      ([at, choice]) =>
        (events) =>
          alter(events, `${at}`, choice),
    ),
    'altering a body': fc.tuple(withBody, fc.nat()).map(
      ([at, choice]) =>
        (events) =>
          alter(events[at], 'body', choice),
    ),
    'dropping an event': place.map((at) => (events) => events.splice(at, 1)),
    'dropping a body': withBody.map((at) => (events) => delete events[at].body),
    'moving an event': twoOf(place).map(
      ([from, to]) =>
        (events) =>
          events.splice(to, 0, ...events.splice(from, 1)),
    ),
    'swapping two events': twoOf(place).map(([a, b]) => (events) => {
      [events[a], events[b]] = [
        { ...events[b], seq: a + 1 },
        { ...events[a], seq: b + 1 },
      ];
    }),
    'swapping two bodies': twoOf(withBody).map(([a, b]) => (events) => {
      const [one, other] = [events[a], events[b]].map(({ body, salt }) => ({ body, salt }));
      Object.assign(events[a], other);
      Object.assign(events[b], one);
    }),
    'cutting the tail': place.map((at) => (events) => events.splice(at)),
  };

  test.each(Object.entries(changes))('%s is caught, in the file and before the export', (_, change) =>
    fc.assert(
      fc.asyncProperty(change, async (apply) => {
        const changed = { ...bundle, events: structuredClone(bundle.events) };
        apply(changed.events);
        expect(await failures(changed)).toContain('Bundle');
        expect(await failures(exportedAgain(changed))).toEqual(
          expect.arrayContaining([expect.stringMatching(/Chain|Signatures|History/)]),
        );
      }),
      { seed: 8, numRuns: 12 },
    ),
  );

  test('each other part of the file is signed too', async () => {
    for (const part of Object.keys(bundle)) {
      const changed = structuredClone(bundle);
      alter(changed, part, 1);
      expect(await failures(changed), part).toContain('Bundle');
    }
  });

  test('a rewritten chain fails its signatures, with the key still its history, and with another key the signer', async () => {
    const change = (events) => {
      events.find(({ type }) => type === 'agent.tool_returned').body.text = 'Something else.';
    };
    const { privateKey, publicKey } = generateKeyPairSync('ed25519');
    const pem = pemOf(publicKey);
    const forge = (text: string) =>
      `${keyIdOf(pem)}.${signWith(null, Buffer.from(text), privateKey).toString('base64url')}`;
    const publicKeys = { ...bundle.publicKeys, [keyIdOf(pem)]: pem };

    expect(await failures(exportedAgain(rewritten(bundle, change)))).toEqual(['Signatures', 'History']);
    expect(await failures(exportedAgain(rewritten(bundle, change, store.keyring.sign)))).toEqual(['History']);
    expect(await failures(exportedAgain({ ...rewritten(bundle, change, store.keyring.sign), runs: [] }))).toEqual([
      'Replay',
    ]);
    const resigned = { ...rewritten(bundle, () => {}, forge), publicKeys };
    expect(await failures(exportedAgain(resigned, forge), [fingerprint])).toEqual(['Signer']);
    expect(await failures(exportedAgain(resigned), [fingerprint])).toEqual(['Signer']);
  });

  const text = JSON.stringify(bundle);
  test.each([
    ['cut off', text.slice(0, -9), /not JSON/],
    ['foreign', '{"name":"package"}', /not an audit bundle/],
    ['of a later version', text.replace('"formatVersion":2', '"formatVersion":3'), /version is 3/],
    ['missing a field', text.replace('"hash":', '"hush":'), /damaged: head.hash/],
    ['showing one text and signing another', text.replace('"text":', '"text":"Seen.","text":'), /field twice/],
    [
      'showing a number for a null',
      text.replace('"parentSessionId":null', '"parentSessionId":1e999'),
      /the number 1e999/,
    ],
    ['showing more digits', text.replace('"cents":500', '"cents":500.00000000000001'), /the number 500.0/],
  ])('a file that is %s is refused', (_, changed, problem) => expect(() => parseBundle(changed)).toThrow(problem));

  test('a number may be written in another way', () => {
    expect(parseBundle(text.replace('"cents":500', '"cents":0.50e+03'))).toEqual(JSON.parse(text));
  });
});

test('a federal export has no personal data, and still verifies', async () => {
  const stripped = await bridle.auditor.sessions.export(id, { profile: 'federal' });
  const decoded = JSON.stringify(stripped, (key, value) =>
    key === 'data' && typeof value === 'string' ? atob(value) : value,
  );
  expect([JSON.stringify(bundle).includes(PERSON), decoded.includes(PERSON), decoded.includes('"salt"')]).toEqual([
    true,
    false,
    false,
  ]);
  expect(await verifyBundle(stripped)).toMatchObject({ ok: true, verdict: 'intact' });
  const federal = await bridle.operator.sessions.create({ audience: 'federal' });
  expect((await bridle.auditor.sessions.export(federal.id)).profile).toBe('federal');
});

test('the verifier loads no database, Temporal, network or tool code', () => {
  const loaded = new Set(['cli/main.ts', 'cli/commands/verify.ts'].map((file) => join(CHECKOUT, file)));
  for (const file of loaded) {
    if (!file.startsWith(CHECKOUT)) continue;
    for (const [, name] of readFileSync(file, 'utf8').matchAll(/^(?:import|export) (?!type )[^;]*?from '([^']+)';/gm)) {
      loaded.add(name.startsWith('.') ? resolve(dirname(file), name) : name);
    }
  }
  const names = [...loaded].map((file) => file.replace(`${CHECKOUT}/`, ''));
  expect(names).toContain('audit/rules/run.ts');
  const impure =
    /^(store|memory|models|tools|activities|workflows|workers|api|client)\/|temporalio|^pg|pglite|fastify|^node:(net|https?|tls|dns|child_process)/;
  expect(names.filter((name) => impure.test(name))).toEqual([]);
});

test('the schedule archives histories, and the commands export, verify and replay them once Temporal has forgotten', async () => {
  const { id: later } = await bridle.run(provider.script('Hello.').input);
  await bridle.operator.sessions.close(later);
  const { workflow, workflowService, schedule } = bridle.temporal;
  await until(async () => (await workflow.count(`WorkflowId = '${later}' AND ExecutionStatus = 'Completed'`)).count);
  const upkeep = schedule.getHandle(`bridle-${store.installationId}-audit-upkeep`);
  await upkeep.trigger();
  await until(async () => (await store.archive.read({ tenant: 'default', id: later })).length);
  for (const { runId } of bundle.runs) {
    await workflowService.deleteWorkflowExecution({
      namespace: 'default',
      workflowExecution: { workflowId: id, runId },
    });
  }
  await until(() =>
    workflow
      .getHandle(id)
      .describe()
      .then(
        () => false,
        () => true,
      ),
  );

  expect(await project.json('export', id, '--out', 'audit.json')).toMatchObject({
    runs: bundle.runs.length,
    signer: fingerprint,
  });
  const file = readFileSync(join(project.folder, 'audit.json'), 'utf8');
  writeFileSync(join(project.folder, 'changed.json'), file.replace('is paid', 'is owed'));
  const offline = { env: { BRIDLE_URL: '', BRIDLE_API_KEY: '' } };
  const [verified, changed, replayed, keyless, changedHistory] = await Promise.all([
    project.run(['verify', 'audit.json', '--key', join(bridle.installation.home, 'signing-key.pem')], offline),
    project.run(['verify', 'changed.json'], offline),
    project.run(['replay-history', 'audit.json', '--json'], offline),
    project.run(['verify', 'audit.json'], offline),
    project.run(['replay-history', 'changed.json'], offline),
  ]);
  expect(verified.stdout).toContain('The record is verified');
  expect(keyless).toMatchObject({ code: 0, stdout: expect.stringContaining('but a forgery would too') });
  expect(changedHistory).toMatchObject({ code: 1, stderr: expect.stringContaining('changed after the export') });
  expect(verified).toMatchObject({ code: 0, stdout: expect.stringContaining(`Signed by ${fingerprint}`) });
  expect(changed).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The body is not the one that was written'),
  });
  expect(JSON.parse(replayed.stdout)).toEqual({
    ok: true,
    runs: bundle.runs.map(({ runId }) => ({ runId, error: null })),
  });
});
