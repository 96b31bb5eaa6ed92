// Builds the console into dist/console, unless the one that is there was built from the same sources.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const STAMP = 'dist/console/.sources';
const FOLDERS = ['console', 'client'];
/** Of core/ the console runs only these. The rest it uses for types. */
const FILES = ['core/limits.ts', 'core/rules/citations.ts', 'core/text.ts', 'package-lock.json'];

function digestOfSources() {
  const inFolders = FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
  );
  const hash = createHash('sha256');
  for (const path of [...inFolders.sort(), ...FILES])
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) hash.update(path).update(readFileSync(path));
  return hash.digest('hex');
}

export async function buildConsole() {
  const digest = digestOfSources();
  if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === digest) return;
  // Under a test runner's NODE_ENV, Vite would bundle React's development build.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  await build({ root: 'console', configLoader: 'native' });
  writeFileSync(STAMP, digest);
}
