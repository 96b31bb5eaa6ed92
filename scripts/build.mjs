// Compiles the package to dist/, with the rules file, the client's route table, the console and the workflow bundle.
// Types are checked by `npm run check`, not here.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { buildConsole } from './build-console.mjs';
import { buildRouteTable } from './build-route-table.mjs';
import { buildRules } from './build-rules.mjs';
import { speedUpSpreads } from './fast-spread.mjs';

process.chdir(join(import.meta.dirname, '..'));
const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));

mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) if (name !== 'console') rmSync(join('dist', name), { recursive: true });
execFileSync(process.execPath, [join(typescript, 'bin/tsc'), '-p', 'tsconfig.build.json'], { stdio: ['ignore', 2, 2] });
speedUpSpreads('dist');
for (const name of ['words.tsv.gz', 'CREDITS.md']) {
  copyFileSync(join('privacy/names', name), join('dist/privacy/names', name));
}
// unpdf has pdf.js without Adobe's character maps, which Chinese, Japanese and Korean text needs.
const pdfjs = dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'));
cpSync(join(pdfjs, 'cmaps'), 'dist/cmaps', { recursive: true });
chmodSync('dist/cli/main.js', 0o755);
// Optimising WebAssembly that runs once would take longer than running it.
execFileSync(process.execPath, ['--liftoff-only', 'scripts/empty-database.mjs'], { stdio: ['ignore', 2, 2] });

const { FEATURES } = await import('../dist/workers/features.js');
const withRules = FEATURES.filter(({ rules }) => rules).map(({ name }) => name);
writeFileSync('dist/rules.json', JSON.stringify(await buildRules(withRules)));
await buildRouteTable(FEATURES);

await buildConsole();

for (const { name } of FEATURES) {
  const workflowsPath = resolve('dist/features', name, 'workflows/index.js');
  if (!existsSync(workflowsPath)) continue;
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('WARN') });
  writeFileSync(join('dist/features', name, 'workflow-bundle.js'), code);
}

const { code } = await bundleWorkflowCode({
  workflowsPath: resolve('dist/workflows/index.js'),
  // Evaluated once for all sessions, not once for each. They are frozen, so no state can cross.
  preloadModules: [resolve('dist/workflows/sandbox.js'), resolve('dist/workflows/index.js')],
  logger: new DefaultLogger('WARN'),
});
// Written last: scripts/ready.mjs takes this file for proof of a finished build.
writeFileSync('dist/workflow-bundle.js', code);
