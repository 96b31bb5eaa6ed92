import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileTools, httpTools, mailTool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { ownHarness } from '../support/harness.ts';
import { newHome } from '../support/installation.ts';
import { until } from '../support/waiting.ts';
import { httpServer, smtpServer } from './support.ts';

const propose = (name, args) => ({ name: `propose_${name}`, args: { args, rationale: 'Asked', evidence: ['e1'] } });

test('the toolkits work under the guards of a session', async () => {
  const mail = await smtpServer();
  const web = await httpServer((response) => response.end('In stock'));
  const host = `127.0.0.1:${web.port}`;
  const root = await newHome();
  const file = join(root, 'old.txt');
  writeFileSync(file, 'Old\x07 notes');
  const letter = { subject: 'Stock', text: 'In stock' };
  const model = scriptedModel([
    {
      calls: [
        { name: 'http_get', args: { url: web.url } },
        { name: 'http_get', args: { url: `http://localhost:${web.port}` } },
        { name: 'read_file', args: { path: 'old.txt' } },
        propose('send_mail', { ...letter, to: ['ann@example.test'], cc: ['eve@other.test'] }),
      ],
    },
    { calls: [propose('send_mail', { ...letter, to: ['ann@example.test'] })] },
    ({ results }) => ({
      calls: [propose('delete_file', { path: 'old.txt', version: JSON.parse(results[2].text).version })],
    }),
    'Done.',
    'Hello!',
  ]);
  const bridle = await ownHarness({
    models: { fetch: model },
    egress: { allow: ['@example.test', host] },
    tools: [
      mailTool({ smtp: mail.smtp, from: 'agent@shop.test' }),
      ...httpTools({ hosts: { [host]: { internal: true } } }),
      ...fileTools({ root }),
    ],
  });

  const { id } = await bridle.run('Check the stock, tell Ann, and delete my notes.');
  expect(model.requests[1].results.map(({ isError }) => isError)).toEqual([false, true, false, true]);
  expect(web.received).toHaveLength(1);
  expect((await bridle.proposal(id)).dryRun.text).toContain('Recipients: ann@example.test\n');
  expect(mail.received).toEqual([]);
  await bridle.approve(id);
  const deletion = await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  expect(mail.received).toMatchObject([{ to: ['ann@example.test'] }]);
  expect(deletion.dryRun.text).toContain('Deletes "old.txt" (10 bytes)');
  expect(existsSync(file)).toBe(false);

  await bridle.reviewer.proposals.undo(deletion.id);
  expect(await until(() => readFileSync(file, 'utf8'))).toBe('Old\x07 notes');

  await bridle.run('Hello', { audience: 'customer', subject: { id: 'ann' } });
  const offered = (request) => request.tools.filter(({ name }) => /mail|http|file/.test(name));
  expect([model.requests[0], model.requests.at(-1)].map((request) => offered(request).length)).toEqual([8, 0]);
});
