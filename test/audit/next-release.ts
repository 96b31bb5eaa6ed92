// A copy of the built package with some of its rules changed, as a later release would be.
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildRules } from '../../scripts/build-rules.mjs';
import { FEATURES } from '../../workers/features.ts';
import { CHECKOUT } from '../cli/bridle.ts';

/** `changes` are by source file, without its extension. Each text must be the same in the source and once compiled. */
export async function buildNextRelease(changes: Record<string, [from: string, to: string]>) {
  const folder = mkdtempSync(join(tmpdir(), 'bridle-next-'));
  for (const name of ['dist', 'package.json']) cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  const changed = (path: string, [from, to]: [string, string]) => {
    const text = readFileSync(path, 'utf8');
    if (!text.includes(from)) throw new Error(`${path} no longer has ${from}`);
    return text.replace(from, () => to);
  };
  for (const [file, change] of Object.entries(changes)) {
    const compiled = join(folder, 'dist', `${file}.js`);
    writeFileSync(compiled, changed(compiled, change));
  }
  const plugin = {
    name: 'changes',
    setup(build) {
      for (const [file, change] of Object.entries(changes)) {
        build.onLoad({ filter: new RegExp(`/${file}\\.ts$`) }, ({ path }) => ({
          contents: changed(path, change),
          loader: 'ts',
        }));
      }
    },
  };
  const folders = FEATURES.filter(({ rules }) => rules).map(({ name }) => name);
  writeFileSync(join(folder, 'dist/rules.json'), JSON.stringify(await buildRules(folders, [plugin])));
  return {
    load: (module: string) => import(/* @vite-ignore */ join(folder, 'dist', module)),
    remove: () => rmSync(folder, { recursive: true }),
  };
}
