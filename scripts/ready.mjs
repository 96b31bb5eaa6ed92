// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` need nothing before them.
import { execSync } from 'node:child_process';
import { lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Bridle needs Node.js 20.19 or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

const NOT_SOURCE = /^(\.|node_modules$|dist$|test$|bench$|docs$)/;
const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function newestSource(folder) {
  const times = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !NOT_SOURCE.test(name))
    .map((entry) => (entry.isDirectory() ? newestSource : modifiedAt)(join(folder, entry.name)));
  return Math.max(0, ...times);
}

function run(message, command) {
  console.error(message);
  try {
    execSync(command, { stdio: ['ignore', 2, 2] });
  } catch {
    console.error(`\`${command}\` failed.`);
    process.exit(1);
  }
}

// As `prepare` this runs inside an install, and before each `npx bridle`, which must leave a current build alone.
// A linked node_modules belongs to another checkout, and `npm ci` would empty it there.
const isLinked = lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink();
const mayInstall = !isLinked && !process.argv.includes('--no-install');
if (mayInstall && modifiedAt('node_modules/.package-lock.json') < modifiedAt('package-lock.json')) {
  run('Installing dependencies…', 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
}
if (modifiedAt('dist/workflow-bundle.js') < newestSource('.')) run('Building…', 'node scripts/build.mjs');
