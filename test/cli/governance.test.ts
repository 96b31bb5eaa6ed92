import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { desk } from '../access/desk.ts';
import { useHarness } from '../support/harness.ts';
import { until } from '../support/waiting.ts';
import { createProject } from './bridle.ts';

const bridle = await useHarness(desk({ tenants: { acme: {} } }));
const project = await createProject();
afterAll(project.remove);
await mkdir(dirname(project.devFile));
const tenants = { acme: { keys: bridle.tenants.acme.keys } };
await writeFile(project.devFile, JSON.stringify({ url: bridle.url, keys: bridle.keys, tenants }));

const CUSTOMER = ['--audience', 'customer', '--subject', 'c7'];
const printed = async (...args: string[]) => (await project.run(args)).stdout;

test('a key is made, reviews in its tenant as one of a quorum, and is revoked', async () => {
  const { operator, admin } = bridle.tenants.acme.clients;
  const made = await printed(
    'keys',
    'create',
    'fay',
    '--role',
    'reviewer',
    '--expertise',
    'finance,tax',
    '--tenant',
    'acme',
  );
  const env = { BRIDLE_URL: bridle.url, BRIDLE_API_KEY: made.trim() };
  const [, { pendingProposals }] = await Promise.all(
    ['refund A0', 'write_off A1'].map((input) => operator.sessions.create({ input, wait: true })),
  );

  expect((await project.run(['proposals', 'approve', pendingProposals[0]], { env })).stdout).toMatch(
    /Review +2 reviewers with expertise in finance\n +Approvals +1 of 2: fay\n +Expires +\d{4}-.*another reviewer/s,
  );
  const mine = await printed('proposals', '--mine', '--tenant', 'acme');
  expect(mine).toMatch(/refund.*bridle proposals show ID --tenant acme/s);
  expect(mine).not.toContain('write_off');
  const { id } = (await admin.keys.list()).items.at(-1);
  expect(await printed('keys', 'revoke', id, '--tenant', 'acme')).toMatch(/revoked +fay +reviewer .* finance, tax/);
  expect(await project.run(['keys', '--tenant', 'nobody'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('There are: default, acme'),
  });
});

test('a proposal shows its dry run and similar ones, and an executed one is undone', async () => {
  const done = await bridle.run('refund small');
  const [{ id }] = (await bridle.auditor.proposals.list({ sessionId: done.id })).items;
  const { pendingProposals } = await bridle.run('refund B1');

  expect(await printed('proposals', 'show', pendingProposals[0])).toMatch(
    /Dry run +It would pay out.*\n +Similar +executed .*"small"/,
  );
  expect(await project.run(['proposals', 'undo', id])).toMatchObject({ code: 0, stdout: 'Undone: Charged again\n' });
  expect(await printed('proposals', 'show', id)).toMatch(/undone\n.*Undo +Undone: Charged again/s);
});

test('run shows a confirmation that waits, then its outcome in the background, and a conflict', async () => {
  const { code, stdout, stderr } = await project.run(['run', 'cancel C1', ...CUSTOMER]);
  const [id] = /(?<=Session )\w+/.exec(stderr);
  expect(code).toBe(3);
  await project.run(['proposals', 'confirm', /(?<=proposals confirm )\w+/.exec(stdout)[0]]);
  await until(async () => (await bridle.data(id, 'agent.turn.completed')).length === 2);

  expect(await project.run(['run', 'weigh', '--session', id])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /^The agent replied: Thank you!\n\nIt is heavy.*Conflicting evidence: The old scale/s,
    ),
  });
});

test('a session is handed over, answered and handed back, and neither run nor chat hangs on it', async () => {
  const { code, stdout } = await project.run(['run', 'help', ...CUSTOMER]);
  const [id] = /(?<=sessions take-over )\w+/.exec(stdout);
  expect([code, stdout]).toEqual([3, expect.stringContaining('The customer is told: I have asked a colleague')]);
  expect(await printed('escalations')).toMatch(new RegExp(`${id}.*the agent asked for a person`, 's'));

  const chat = project.start(['chat', '--session', id]);
  chat.child.stdin.write('anyone?\n');
  await chat.printed('Queued');
  await project.run(['sessions', 'take-over', id]);
  await project.run(['sessions', 'reply', id, 'I am here.']);
  await project.run(['sessions', 'hand-back', id, '--note', 'Calm now']);
  await chat.printed('handed the session back: Calm now');
  chat.child.stdin.end();

  expect(await chat.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('operator replied: I am here.') });
  expect(await printed('sessions', 'messages', id)).toMatch(/^> help\n.*> anyone\?\n\noperator replied: I am here/s);
});

test('chat takes confirmations, and shows background outcomes, conflicts and notices', async () => {
  const stdin = 'cancel D1\n/confirm\ncancel D2\n/decline\nweigh\ninvent\n';
  const { code, stdout } = await project.run(['chat', ...CUSTOMER], { stdin });
  expect(stdout).toMatch(/in the background.*\/confirm.*confirmed by.*outcome of a background call.*cancel rejected/s);
  expect(stdout).toMatch(
    /conflicting evidence on weight of the parcel: 500 .* 700.*relies on.*The customer is told: Sorry/s,
  );
  expect(code).toBe(4);
});

test('a switch is turned off and on', async () => {
  await project.run(['switches', 'off', 'tool:cancel', '--reason', 'Under repair']);
  expect(await printed('switches')).toMatch(/tool:cancel +off +admin .* Under repair/);
  expect(await project.json('switches', 'on', 'tool:cancel')).toMatchObject({ off: false });
});
