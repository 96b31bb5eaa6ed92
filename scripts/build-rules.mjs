// Bundles the pure rules into one script that needs nothing but a JavaScript engine: see audit/rules/contract.ts.
import { hash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const PLATFORM = './audit/rules/platform.ts';

/** `folders` are those of the features that have rules, in order. Gives the script's hash, and the script as it is stored. */
export async function buildRules(folders, plugins = []) {
  const contents = [
    "import { rulesOf } from './audit/rules/entry.ts';",
    ...folders.map((folder, index) => `import { rules as feature${index} } from './features/${folder}/rules.ts';`),
    `export const { start } = rulesOf([${folders.map((_, index) => `feature${index}`)}]);`,
  ].join('\n');
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: '.' },
    bundle: true,
    write: false,
    format: 'iife',
    globalName: 'rules',
    platform: 'browser',
    target: 'es2023',
    minify: true,
    legalComments: 'eof',
    alias: { 'node:crypto': PLATFORM, 'node:buffer': PLATFORM },
    inject: [PLATFORM],
    plugins,
  });
  const script = outputFiles[0].text;
  return { id: hash('sha256', script), packed: gzipSync(script).toString('base64') };
}
