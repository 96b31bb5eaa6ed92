import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import getPort from 'get-port';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { render } from '../../cli/text.ts';
import type { Finding } from '../../config/finding.ts';
import { hasFeature } from '../support/features.ts';
import { startProvider } from '../support/provider.ts';
import { createProject, type Project } from './bridle.ts';

let project: Project;
beforeEach(async () => {
  project = await createProject();
});
afterEach(() => project.remove());

const ONE_LINE = /^error: [^\n]+\n$/;

test('help names every command', async () => {
  const { code, stdout } = await project.run(['--help']);
  expect(code).toBe(0);
  for (const name of 'init dev demo doctor run chat sessions proposals dead-letters replay'.split(' ')) {
    expect(stdout).toContain(`\n  ${name} `);
  }
});

test.each([
  [['sesions'], 'Did you mean sessions?'],
  [['dev', '--port', '70000'], 'from 0 to 65535'],
  [['run', 'hi', '--metadata', '[1]'], 'Give a JSON object'],
  [['run', 'hi', '--session', 'A', '--agent', 'b'], 'cannot be used with'],
  [['sessions', 'show', ''], 'Give an id'],
])('wrong usage is one line and exit code 2: %j', async (args, cause) => {
  const { code, stdout, stderr } = await project.run(args);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(ONE_LINE);
  expect(stderr).toContain(cause);
});

test('errors are JSON wherever --json stands', async () => {
  for (const [args, code] of [
    [['--json', 'sessions'], 'not_running'],
    [['sessions', '--json', 'show', 'A'], 'not_running'],
    [['run', '--json'], 'usage'],
  ] as const) {
    expect(JSON.parse((await project.run([...args])).stdout)).toEqual({ error: { code, message: expect.any(String) } });
  }
});

test('a client command says that nothing is running, with or without a leftover dev.json', async () => {
  expect((await project.run(['proposals'])).stderr).toMatch(/not running here .* `bridle dev`/);
  await mkdir(join(project.folder, '.bridle'));
  const url = `http://127.0.0.1:${await getPort()}`;
  await writeFile(project.devFile, JSON.stringify({ url, keys: { operator: 'old' } }));
  const { code, stderr } = await project.run(['run', 'hi']);
  expect(code).toBe(1);
  expect(stderr).toBe(`error: Bridle is not running at ${url} (ECONNREFUSED); start \`bridle dev\`.\n`);
  expect((await project.run(['sessions'], { env: { BRIDLE_URL: url } })).stderr).toContain('BRIDLE_API_KEY');
});

test('init writes a config once, and dev refuses to start without a config or a model', async () => {
  expect((await project.run(['dev'])).stderr).toContain('`bridle init` writes one');
  expect((await project.run(['init'])).stdout).toContain('bridle dev');
  expect(await readFile(join(project.folder, '.gitignore'), 'utf8')).toContain('node_modules/');
  const { code, stderr } = await project.run(['dev']);
  expect(code).toBe(1);
  expect(stderr).toMatch(ONE_LINE);
  expect(stderr).toContain('No model is configured');

  const path = join(project.folder, 'bridle.config.ts');
  await writeFile(path, 'mine');
  expect(await project.run(['init'])).toMatchObject({ code: 1, stderr: expect.stringContaining('already exists') });
  expect(await readFile(path, 'utf8')).toBe('mine');
});

test("init keeps a project's own .gitignore", async () => {
  const path = join(project.folder, '.gitignore');
  await writeFile(path, 'mine');
  expect(await project.run(['init'])).toMatchObject({ code: 0 });
  expect(await readFile(path, 'utf8')).toBe('mine');
});

test("doctor passes init's config, can try its model, and leaves nothing behind", async () => {
  const provider = await startProvider(() => ({ text: 'Yes' }));
  onTestFinished(provider.close);
  await project.run(['init']);
  const cache = join(project.folder, 'cache');
  const env = { BRIDLE_MODEL_URL: `${provider.url}/v1`, BRIDLE_MODEL: 'local', XDG_CACHE_HOME: cache };
  const { code, stdout } = await project.run(['doctor', '--call-model'], { env });
  expect(stdout).toContain('openai-compatible/local answers');
  expect(code).toBe(0);
  expect((await readdir(project.folder)).sort()).toEqual(['.gitignore', 'bridle.config.ts', 'evals', 'node_modules']);
});

test.runIf(hasFeature('mcp-endpoint'))('doctor names an optional peer that start-up would miss', async () => {
  const hide = join(project.folder, 'hide.cjs');
  await writeFile(
    hide,
    `const Module = require('node:module'), resolve = Module._resolveFilename;
     Module._resolveFilename = (name, ...rest) => resolve.call(Module, name.replace('protocol/node', 'protocol/gone'), ...rest);`,
  );
  await writeFile(join(project.folder, 'bridle.config.mjs'), 'export default { models: false };');
  const { code, stdout } = await project.run(['doctor'], { env: { NODE_OPTIONS: `--require "${hide}"` } });
  expect([code, stdout]).toEqual([1, expect.stringContaining('npm install @modelcontextprotocol/node')]);
});

test('doctor reports each thing that is broken', async () => {
  await writeFile(
    join(project.folder, 'bridle.config.mjs'),
    `import { mcp } from 'bridle-harness';
     export default { models: { fetch: 'anthropic/x' }, tools: [mcp({ name: 'files', command: ['./missing'] })] };`,
  );
  const closed = `127.0.0.1:${await getPort()}`;
  const env = {
    ANTHROPIC_API_KEY: 'unused',
    BRIDLE_HOME: 'bridle.config.mjs/home',
    TEMPORAL_ADDRESS: closed,
    BRIDLE_DATABASE_URL: `postgres://user:hunter2@${closed}/db`,
    BRIDLE_URL: `http://${closed}`,
    BRIDLE_API_KEY: 'key',
  };
  const { code, stdout } = await project.run(['doctor', '--json'], { env });
  const failures = (JSON.parse(stdout).checks as Finding[]).filter(({ status }) => status === 'failed');
  expect(failures.map(({ check }) => check)).toEqual(['MCP server', 'Home', 'Temporal', 'Database', 'Harness']);
  expect(stdout).not.toContain('hunter2');
  expect(code).toBe(1);
});

test('escaping leaves ordinary text alone, and shows what is invisible', () => {
  const ordinary = 'Zoë\t\u{1f469}\u200d\u{1f33e} \u0645\u06cc\u200c\u0631\u0648\u0645\n';
  expect(render(ordinary)).toBe(ordinary);
  expect(render('a\r\nb\rc\u001b\u009b\u202eA\u200d1')).toBe('a\nb\\u000dc\\u001b\\u009b\\u202eA\\u200d1');
});
