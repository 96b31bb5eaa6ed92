import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { expect, onTestFinished, test } from 'vitest';
import type { DevFile } from '../../cli/dev-file.ts';
import { createClient } from '../../client/index.ts';
import { auditAll } from '../support/audit.ts';
import { stdioMcpServer } from '../support/mcp-stdio.ts';
import { until } from '../support/waiting.ts';
import { httpServer } from '../toolkits/support.ts';
import { createProject } from './bridle.ts';

/** Its model answers with `word`. On `pay` it calls an effect, and on `think` it stalls, each until a file `go` exists. */
const configWith = ({ imports = '', word = "'one'", tools = '', more = '' } = {}) => `${imports}
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineConfig, mcp, tool } from 'bridle-harness';
import { scriptedModel } from 'bridle-harness/testing';

const word = ${word};
async function hold(what) {
  appendFileSync('started', what + ' ' + word + '\\n');
  while (!existsSync('go')) await sleep(20);
  return true;
}
export default defineConfig({
  instructions: 'You help.',
  models: {
    fetch: scriptedModel(async ({ input, results }) => {
      if (input === 'pay' && !results[0]) return { calls: [{ name: 'pay' }] };
      if (input === 'think') await hold('think');
      return word;
    }),
  },
  tools: [
    tool({ name: 'pay', tier: 'write', description: 'Pay', input: { type: 'object' }, run: () => hold('pay'), readBack: () => true }),
    ${tools}
  ],
  ${more}
});
`;

async function startDev(files: Record<string, string>) {
  const project = await createProject();
  onTestFinished(project.remove);
  const at = (name: string) => join(project.folder, name);
  async function save(name: string, text: string) {
    await mkdir(dirname(at(name)), { recursive: true });
    await writeFile(at(name), text);
  }
  for (const [name, text] of Object.entries(files)) await save(name, text);
  const dev = project.start(['dev', '--port', '0']);
  await dev.printed('Bridle is running');
  let output = '';
  dev.child.stdout.on('data', (text) => {
    output += text;
  });
  const devFile = async (): Promise<DevFile> => JSON.parse(await readFile(project.devFile, 'utf8'));
  const { url, keys } = await devFile();
  const { sessions } = createClient({ url, apiKey: keys.operator });
  const { id } = await sessions.create({ input: 'hello', wait: true });
  return {
    ...dev,
    at,
    save,
    devFile,
    sessions,
    /** The reply in a session that began before any reload. */
    answer: async () => (await sessions.send(id, { input: 'hello', wait: true })).reply?.text,
    /** What the command says of the edit. */
    async after(edit: () => Promise<unknown>): Promise<string> {
      output = '';
      await edit();
      await until(() => /reloaded/i.test(output));
      return output;
    },
    async stop() {
      await auditAll(createClient({ url, apiKey: keys.auditor }), new Set());
      dev.child.kill('SIGTERM');
      expect(await dev.ended).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/"level"|Warning/) });
    },
  };
}

const CONFIG = 'bridle.config.ts';

test('each way of saving is taken up, and an error keeps the last good config', async () => {
  const dev = await startDev({ [CONFIG]: configWith() });
  const before = await dev.devFile();
  const edit = (parts) => () => dev.save(CONFIG, configWith(parts));
  async function takesUp(change: () => Promise<unknown>, word: string) {
    expect(await dev.after(change)).toContain('Reloaded');
    expect(await dev.answer()).toBe(word);
  }
  async function keeps(change: () => Promise<unknown>, cause: string | RegExp, word: string) {
    const said = await dev.after(change);
    expect(said).toContain('The last good config is still running');
    expect(said).toMatch(cause);
    expect(await dev.answer()).toBe(word);
  }

  await takesUp(edit({ word: "'in place'" }), 'in place');
  await takesUp(async () => {
    await dev.save('.swap', configWith({ word: "'renamed'" }));
    await rename(dev.at('.swap'), dev.at(CONFIG));
  }, 'renamed');
  for (const gapMs of [10, 250]) {
    await edit({ word: "'first'" })();
    await sleep(gapMs);
    await edit({ word: `'second'` })();
    await sleep(1000);
    await until(async () => (await dev.answer()) === 'second');
  }
  await keeps(edit({ word: "'open" }), 'Unterminated', 'second');
  await keeps(edit({ more: 'idleTimeout: true' }), 'idleTimeout', 'second');
  await keeps(edit({ more: "tenants: { acme: { tools: ['nothing'] } }" }), 'no tool "nothing"', 'second');
  await keeps(() => rm(dev.at(CONFIG)), 'There is no', 'second');
  await takesUp(edit({ word: "'mended'" }), 'mended');

  await keeps(edit({ imports: "import { said } from './lib/word.ts';", word: 'said' }), 'lib/word.ts', 'mended');
  await keeps(() => dev.save('lib/word.ts', 'export const said = ;'), 'lib/word.ts', 'mended');
  await takesUp(() => dev.save('lib/word.ts', "export const said: string = 'imported';"), 'imported');

  const kinds = {
    'a.mjs': (word) => `export default '${word}';`,
    'b.js': (word) => `export default '${word}';`,
    'c.cjs': (word) => `module.exports = { word: '${word}' };`,
    'd.json': (word) => `{ "word": "${word}" }`,
  };
  for (const [name, text] of Object.entries(kinds)) {
    await dev.save(`lib/${name}`, text('old'));
    const source = `import got from './${name}'; export const said = got.word ?? got;`;
    await takesUp(() => dev.save('lib/word.ts', source), 'old');
    await takesUp(() => dev.save(`lib/${name}`, text('new')), 'new');
  }
  expect(await dev.devFile()).toEqual(before);
  await dev.stop();
});

test('a request, a stream, a model call and an effect go on through reloads', async () => {
  const name = 'bridle.config.mjs';
  const imports = "import { said } from './word.mjs';";
  const wordFile = (word) => `export const said = '${word}';`;
  const dev = await startDev({ [name]: configWith({ imports, word: 'said' }), 'word.mjs': wordFile('one') });
  const paying = dev.sessions.create({ input: 'pay', wait: true });
  const { id } = await dev.sessions.create({ input: 'think' });
  const streamed = (async () => {
    const seen: string[] = [];
    for await (const frame of dev.sessions.stream(id, { onDrop: () => seen.push('dropped') })) {
      if (frame.type === 'delta' || frame.type === 'reset') seen.push(frame.text ?? 'reset');
      if (frame.type === 'agent.turn.completed') return seen;
    }
  })();
  const started = async () => (await readFile(dev.at('started'), 'utf8')).trim().split('\n').sort();
  await until(async () => (await started()).length === 2);

  const { url } = await dev.devFile();
  let isReloading = true;
  const polling = (async () => {
    const statuses = new Set<number>();
    for (; isReloading; await sleep(5)) statuses.add((await fetch(`${url}/healthz`)).status);
    return [...statuses];
  })();
  await dev.after(() => dev.save('word.mjs', wordFile('two')));
  await dev.after(() => dev.save(name, configWith({ word: "'three'" })));
  isReloading = false;
  expect(await polling).toEqual([200]);
  expect(await dev.answer()).toBe('three');

  await dev.save('go', '');
  expect((await paying).reply?.text).toBe('three');
  expect(await streamed).toEqual(['one']);
  expect(await started()).toEqual(['pay one', 'think one']);
  await dev.stop();
});

test('tenants, webhooks, ingress and MCP servers come and go with the config', async () => {
  const dev = await startDev({ [CONFIG]: configWith() });
  const receiver = await httpServer((response) => response.end());
  const server = stdioMcpServer();
  const port = await getPort();
  const secret = `whsec_${Buffer.alloc(32, 'a').toString('base64')}`;
  const withPort = (ingressPort) => ({
    tools: `mcp({ name: 'echo', ...${JSON.stringify(server.options)}, include: ['echo'], tools: { echo: { tier: 'read' } } })`,
    more: `tenants: { acme: {} }, ingress: { port: ${ingressPort} },
      webhooks: [{ url: '${receiver.url}', secret: '${secret}', events: ['agent.replied'] }]`,
  });
  const isRunning = (pid) => {
    try {
      return process.kill(pid, 0);
    } catch {
      return false;
    }
  };

  for (const _ of [1, 2])
    expect(await dev.after(() => dev.save(CONFIG, configWith(withPort(port))))).toMatch(/^Reloaded/);
  const { url, tenants } = await dev.devFile();
  const acme = createClient({ url, apiKey: tenants.acme.keys.operator });
  expect((await acme.sessions.create({ input: 'hello', wait: true })).reply?.text).toBe('one');
  await dev.answer();
  await until(() => receiver.received.length > 0);
  await until(() => server.pids().filter(isRunning).length === 1);

  const taken = { ...withPort(new URL(receiver.url).port), word: "'two'" };
  expect(await dev.after(() => dev.save(CONFIG, configWith(taken)))).toContain('Cannot serve ingress');
  expect(await dev.answer()).toBe('one');
  expect((await fetch(`http://127.0.0.1:${port}/`)).status).toBe(404);
  await until(() => server.pids().filter(isRunning).length === 1);

  await dev.after(() => dev.save(CONFIG, configWith({ more: 'limits: { stepsPerRun: 77 }' })));
  await dev.printed('Restart to apply limits.stepsPerRun');
  await expect(fetch(`http://127.0.0.1:${port}/`)).rejects.toThrow();
  await expect(acme.sessions.list()).rejects.toThrow();
  await until(() => !server.pids().some(isRunning));
  await dev.stop();
});

test('a config that opens an embedded database gets the same one again', async () => {
  const imports = `import { openEmbeddedDatabase } from 'bridle-harness';
    const database = await openEmbeddedDatabase('data');
    await database.script('create temporary table if not exists loads (); insert into loads default values');
    const loads = await database.query('select from loads');`;
  const config = configWith({ imports, word: "['', 'first', 'second'][loads.length]" });
  const dev = await startDev({ [CONFIG]: config });
  await dev.after(() => dev.save(CONFIG, config));
  expect(await dev.answer()).toBe('second');
  await dev.stop();
});
