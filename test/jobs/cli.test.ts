import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, expect, test } from 'vitest';
import { createClient } from '../../client/index.ts';
import { createProject } from '../cli/bridle.ts';
import { auditAll } from '../support/audit.ts';
import { newInstallation } from '../support/installation.ts';
import { startProvider } from '../support/provider.ts';
import { latch, never } from '../support/waiting.ts';
import { answer, messageIn, PRICE } from './desk.ts';

/** While it is set, the replies to rows from `from` on never come, and `reached` opens once three are awaited. */
let stall: { from: number; awaited: number; reached: ReturnType<typeof latch<void>> } | undefined;
const provider = await startProvider((request) => {
  const isReply = request.entries.some(({ kind }) => kind === 'result');
  if (!stall || !isReply || Number(messageIn(request).split(' n')[1]) < stall.from) return answer(request);
  if (++stall.awaited === 3) stall.reached.open();
  return never;
});
const installation = await newInstallation();
const project = await createProject({ ...installation.env, BRIDLE_HOME: installation.home });
afterAll(async () => {
  await project.remove();
  await provider.close();
  await installation.remove();
});

const write = (name: string, text: string) => writeFile(join(project.folder, name), text);
const read = (name: string) => readFile(join(project.folder, name), 'utf8');
await write(
  'bridle.config.mjs',
  `import { appendFileSync } from 'node:fs';
  import { tool } from 'bridle-harness';
  import { z } from 'zod';
  const effect = { description: 'Does it', input: z.object({ id: z.string() }), run: ({ id }) => appendFileSync('effects', id + '\\n') };
  export default {
    limits: { writesPerTurn: 1 },
    models: { fetch: ${JSON.stringify({ ...provider.model('anthropic'), price: PRICE })} },
    tools: [tool({ ...effect, name: 'note', tier: 'write', readBack: () => true }), tool({ ...effect, name: 'refund', tier: 'irreversible' })],
  };`,
);

async function serve() {
  const server = project.start(['dev', '--json', '--port', '0']);
  await server.printed('temporalAddress');
  const { url, keys } = JSON.parse(await readFile(join(installation.home, 'dev.json'), 'utf8'));
  return { ...server, admin: createClient({ url, apiKey: keys.admin }) };
}
let server = await serve();

test('a job outlives its command and a kill -9 of the server, with one session and one effect for each row', async () => {
  const ids = Array.from({ length: 10 }, (_, index) => `n${index + 1}`);
  await write('notes.csv', ['id', ...ids].join('\n'));
  const command = ['run', 'note {{id}}', '--each', 'notes.csv', '--concurrency', '3'];
  stall = { from: 4, awaited: 0, reached: latch() };
  const first = project.start(command);
  await Promise.all([first.printed('Job '), stall.reached.opened]);
  first.child.kill('SIGINT');
  expect(await first.ended).toMatchObject({ code: 130, stdout: expect.stringContaining('3/10 done, 3 running') });
  server.child.kill('SIGKILL');
  await server.ended;
  stall = undefined;
  server = await serve();

  expect(await project.run(command)).toMatchObject({ code: 0, stdout: expect.stringContaining('10/10 done') });
  const results = parse(await read('notes.results.csv'), { bom: true, columns: true });
  expect(results).toMatchObject(ids.map((id) => ({ id, state: 'done', reply: 'All right.', effects: 'note' })));
  const sessions = (await server.admin.sessions.list()).items;
  expect(sessions.map(({ id }) => id).sort()).toEqual(results.map(({ sessionId }) => sessionId).sort());

  await write('notes.csv', ['id', ...ids, 'n11'].join('\n'));
  expect(await project.run(command)).toMatchObject({ code: 2, stderr: expect.stringContaining('Nothing was started') });
  expect((await read('effects')).trim().split('\n').sort()).toEqual(ids.toSorted());
  await auditAll(server.admin);
}, 120_000);

test('a job that its budget pauses says so, and its output becomes columns', async () => {
  await write('kinds.jsonl', '{"text":"late"}\n{"text":"broken"}\n');
  await write('schema.json', JSON.stringify({ type: 'object', properties: { kind: { type: 'string' } } }));
  const command = [
    'run',
    'sort {{text}}',
    '--each',
    'kinds.jsonl',
    '--output-schema',
    'schema.json',
    '--out',
    'kinds.csv',
  ];
  expect(await project.run([...command, '--usd', '0'])).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("Paused by the job's cap on usd"),
  });
  expect(await project.json(...command, '--usd', '1')).toMatchObject({ status: 'finished', out: 'kinds.csv' });
  expect(parse(await read('kinds.csv'), { bom: true, columns: true })).toMatchObject([
    { text: 'late', kind: 'late', 'output.reply': "'=cmd()" },
    { text: 'broken', kind: 'broken' },
  ]);
});

test('a row that is cut short gives the exit code that one turn would', async () => {
  await write('cut.csv', 'text\noverdo\n');
  expect(await project.run(['run', '{{text}}', '--each', 'cut.csv'])).toMatchObject({
    code: 5,
    stdout: expect.stringContaining('cut_short (writesPerTurn)'),
  });
});

test('the exit code tells an unverified row from a wrong command', async () => {
  await write('one.json', '[{"text":"invent"}]');
  const ended = await Promise.all([
    project.run(['run', '{{text}}', '--each', 'one.json']),
    project.run(['run', '{{txet}}', '--each', 'one.json', '--job', 'other']),
    project.run(['run', 'Hello', '--usd', '1']),
  ]);
  expect(ended.map(({ code }) => code)).toEqual([4, 2, 2]);
  expect(JSON.parse(await read('one.results.jsonl'))).toMatchObject({
    input: { text: 'invent' },
    outcome: 'unverified',
  });
});
