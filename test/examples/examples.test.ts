// Runs `npm test` in a copy of each example project, which can import only what its package.json lists.
import { existsSync, readdirSync } from 'node:fs';
import { cp, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../cli/bridle.ts';
import { emptyProject } from './project.ts';

const EXAMPLES = join(CHECKOUT, 'examples');
const projects = readdirSync(EXAMPLES).filter((name) => existsSync(join(EXAMPLES, name, 'package.json')));
const manifestIn = async (folder: string) => JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));

test.each(projects)('the example %s passes its own tests', { timeout: 120_000 }, async (name) => {
  const project = await emptyProject();
  const filter = (path: string) => !['node_modules', '.bridle'].includes(basename(path));
  await cp(join(EXAMPLES, name), project.folder, { recursive: true, filter });
  const [example, ours] = await Promise.all([manifestIn(project.folder), manifestIn(CHECKOUT)]);
  const wanted = { ...example.dependencies, ...example.devDependencies };
  // The versions that it asks for are the ones that it is tested with.
  expect({ ...ours.dependencies, ...ours.devDependencies, 'bridle-harness': 'file:../..' }).toMatchObject(wanted);
  await project.install(Object.keys(wanted));

  const env = { SHOP_DATABASE_URL: process.env.BRIDLE_DATABASE_URL };
  const { code, stdout, stderr } = await project.shell('npm test', env).ended;
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/ pass [1-9]/);
});
