import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../cli/bridle.ts';

const HOOKS = `export function resolve(specifier, context, next) {
  process._rawDebug(specifier);
  return next(specifier, context);
}`;

/** Runs a turn with a config that uses no feature, in a process that prints all that it imports. */
const PROGRAM = `const { register } = require('node:module');
register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(HOOKS)}`)});
const { createTestHarness, scriptedModel } = await import('bridle-harness/testing');
const harness = await createTestHarness({ models: { fetch: scriptedModel(['Hello!']) } });
console.log((await harness.run('Hi')).reply.text);
await harness.close();`;

test('a harness that uses no feature imports no optional peer and no reader of files', async () => {
  const { peerDependencies } = JSON.parse(await readFile(`${CHECKOUT}/package.json`, 'utf8'));
  const optional = [...Object.keys(peerDependencies), 'music-metadata', 'postal-mime', 'exifr', 'nodemailer'];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['-e', `(async () => {${PROGRAM}})()`], {
    cwd: CHECKOUT,
  });
  const imported = stderr.split('\n');
  expect(stdout).toBe('Hello!\n');
  expect(imported).toContain('fastify');
  expect(imported.filter((each) => optional.some((name) => `${each}/`.startsWith(`${name}/`)))).toEqual([]);
});
