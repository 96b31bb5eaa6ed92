// Builds the console into dist/console, unless nothing that the last build read has changed.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';

const STAMP = 'dist/console/.sources.json';

/** `imported` are the files outside console/ that it runs. */
function digestOf(imported) {
  const own = readdirSync('console', { recursive: true }).map((name) => join('console', name));
  const hash = createHash('sha256');
  for (const path of [...own.sort(), ...imported, 'package-lock.json'])
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) hash.update(path).update(readFileSync(path));
  return hash.digest('hex');
}

export async function buildConsole() {
  const last = existsSync(STAMP) && JSON.parse(readFileSync(STAMP, 'utf8'));
  if (last && last.digest === digestOf(last.imported)) return;

  const imported = [];
  const listImports = {
    name: 'list-imports',
    buildEnd() {
      const paths = [...this.getModuleIds()].map((id) => relative('.', id));
      imported.push(...paths.filter((path) => /^(client|core|dist)\//.test(path)).sort());
    },
  };
  // Under a test runner's NODE_ENV, Vite would bundle React's development build.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  await build({ root: 'console', configLoader: 'native', plugins: [listImports] });
  writeFileSync(STAMP, JSON.stringify({ imported, digest: digestOf(imported) }));
}
