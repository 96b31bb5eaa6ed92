import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startProvider } from '../support/provider.ts';
import { createProject } from './bridle.ts';

test("eval plays init's scenarios with no harness, and fails a worse prompt against a saved run", async () => {
  const provider = await startProvider(({ entries, body }) => {
    const orderId = /A-\d+/.exec(entries.findLast(({ kind, text }) => kind === 'user' && text.includes('A-')).text)[0];
    const [order, refund] = entries.filter(({ kind }) => kind === 'result');
    if (JSON.stringify(body).includes('Be curt')) return { text: 'No <refund> & no \u001b[31mdiscussion.' };
    if (!order) return { calls: [{ name: 'get_order', arguments: { orderId } }] };
    if (refund) return { text: `I have dealt with ${orderId} [e2].` };
    const args = { orderId, cents: JSON.parse(order.text.slice(5)).cents };
    return { calls: [{ name: 'propose_refund', arguments: { args, rationale: 'It is owed.', evidence: ['e2'] } }] };
  });
  const project = await createProject({ BRIDLE_MODEL_URL: `${provider.url}/v1`, BRIDLE_MODEL: 'local' });
  onTestFinished(() => Promise.all([provider.close(), project.remove()]));
  expect(await project.run(['eval'])).toMatchObject({ code: 0, stdout: expect.stringContaining('no scenarios yet') });
  expect(await project.run(['eval', '--threshold', '1'])).toMatchObject({ code: 1 });
  await project.run(['init']);

  const good = await project.run(['eval', '--out', 'good.json']);
  expect(good).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('100% (34% to 100%)'),
    stderr: expect.stringContaining('2/2 passed'),
  });

  await writeFile(join(project.folder, 'curt.md'), 'Be curt.');
  await writeFile(join(project.folder, 'evals/more.csv'), '\ufeffInput;Contains\r\nWhere is A-1001?;lamp\r\n');
  const worse = await project.run(
    'eval --with instructions=curt.md --baseline good.json --junit out/report.xml --json'.split(' '),
  );
  expect([worse.code, JSON.parse(worse.stdout)]).toMatchObject([
    1,
    { verdict: 'regressed', scenarios: 3, comparison: { paired: 2 } },
  ]);
  const report = await readFile(join(project.folder, 'out/report.xml'), 'utf8');
  expect(report).toContain('<testsuites tests="4" failures="4" errors="0">');
  expect(report).toContain('No &#60;refund&#62; &#38; no');
  expect(report).not.toContain('\u001b');
});
