// What each release wrote still opens, replays and goes on. `v1` is release 0.1.0.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseBundle } from '../../audit/bundle-file.ts';
import { verifyBundle } from '../../audit/verify.ts';
import { bundleStatement } from '../../resources/bundle.ts';
import { rebuild } from '../../workers/rebuild.ts';
import { newInstallation, openDatabase } from '../support/installation.ts';
import { startProvider } from '../support/provider.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { dump, restore } from './dump.ts';
import { closeAndArchive, eventfulSession, shop, startOpenHarness } from './shop.ts';

const SAVED = join(import.meta.dirname, '../fixtures/records');
const STALE = 'A released fixture never changes, so mend the code';
const provider = await useProvider();

async function record(name: string): Promise<void> {
  const { bridle, database, store } = await startOpenHarness(shop(provider));
  const [kept, erased, redacted] = await Promise.all(
    ['kept', 'erased', 'redacted'].map((word) => eventfulSession(bridle, provider, word)),
  );
  await closeAndArchive(bridle, kept.id);
  await bridle.admin.subjects.erase({ subjectId: 'erased' });
  await bridle.admin.sessions.close(redacted.id);
  await bridle.admin.sessions.redact(redacted.id, { seqs: [3] });
  const { args } = stub();
  await bridle.run(provider.script(call('look', args), propose('pay', { ...args, cents: 500 }, ['e2'])).input);
  await Promise.all([erased, redacted].map(({ id }) => bridle.temporal.workflow.getHandle(id).result()));

  const anonymous = (value: unknown) => JSON.stringify(value).replaceAll(`${process.pid}@${hostname()}`, 'worker');
  const bundle = JSON.parse(anonymous(await bridle.auditor.sessions.export(kept.id)));
  const files = {
    bundle: { ...bundle, signature: store.keyring.sign(bundleStatement(bundle)) },
    database: await dump(database),
  };
  await bridle.close();
  mkdirSync(SAVED, { recursive: true });
  for (const [kind, content] of Object.entries(files))
    writeFileSync(join(SAVED, `${name}-${kind}.json`), `${anonymous(content)}\n`);
}

if (process.env.RECORD_FIXTURES) await record(process.env.RECORD_FIXTURES);

describe.each([...new Set(readdirSync(SAVED).map((file) => file.split('-')[0]))])('%s', (name) => {
  const read = (kind: string) => readFileSync(join(SAVED, `${name}-${kind}.json`), 'utf8');

  test('the saved bundle verifies', async () => {
    const { verdict, checks, diff } = await verifyBundle(parseBundle(read('bundle')));
    // Release 0.1.0 stored no rules, so it alone is replayed by today's.
    if (name !== 'v1') expect(verdict, STALE).toBe('verified');
    expect(
      [checks.filter(({ status }) => status === 'failed'), diff.filter(({ cause }) => cause !== 'harness')],
      STALE,
    ).toEqual([[], []]);
  });

  test('the saved database opens, rebuilds and replays, and its open session goes on', async () => {
    const installation = await newInstallation();
    const saved = await openDatabase(installation);
    await restore(saved, JSON.parse(read('database')));
    await rebuild(saved).finally(saved.close);
    const paid = [];
    const pay = stubTool('pay', {
      tier: 'irreversible',
      precondition: undefined,
      run: (args) => paid.push(args.cents),
    });
    const model = await startProvider(() => ({ text: 'It is paid [e3].' }));
    onTestFinished(() => model.close());
    const { bridle } = await startOpenHarness({ ...shop(model), tools: [pay] }, { installation });
    onTestFinished(() => bridle.close());

    const { items } = await bridle.auditor.sessions.list();
    expect(items.map(({ status, erased }) => erased?.reason ?? status).sort()).toEqual([
      'awaiting_approval',
      'closed',
      'redaction',
      'subject',
    ]);
    for (const { id } of items) {
      bridle.tampered.add(id);
      const { verdict, diff } = await bridle.auditor.sessions.replay(id);
      expect(verdict, `${STALE}: ${JSON.stringify(diff)}`).not.toBe('diverged');
      if (name !== 'v1')
        expect(
          diff.filter(({ cause }) => cause !== 'erasure'),
          STALE,
        ).toEqual([]);
    }
    const { id } = items.find(({ status }) => status === 'awaiting_approval');
    await bridle.approve(id);
    expect([(await bridle.reaches(id, 'idle')).reply.text, paid]).toEqual(['It is paid [e3].', [500]]);
  });
});
