import { constants } from 'node:os';
import { Command } from 'commander';
import { documents } from './documents.ts';
import { overhead, SYSTEM_NAMES } from './overhead/benchmark.ts';
import { printRows } from './report.ts';

// Exiting, unlike dying of the signal, runs the handlers that remove scratch folders.
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.once(signal, () => process.exit(128 + constants.signals[signal]));
}

const program = new Command('npm run -s bench --').option('--json', 'print only a JSON array of rows');

program
  .command('overhead')
  .description('time Bridle beside @temporalio/ai-sdk and a bare Temporal loop, with a model that answers at once')
  .option('--only <systems>', 'which systems to run', (list) => list.split(','), SYSTEM_NAMES)
  .option('--quick', 'one short repeat, for tuning')
  .option('--embedded', 'run Bridle on embedded PGlite')
  .action(async (options) => printRows(await overhead(options), program.opts()));

program
  .command('documents')
  .description('time search over 100,000 documents')
  .option('--embedded', 'on embedded PGlite')
  .action(async (options) => printRows(await documents(options), program.opts()));

try {
  await program.parseAsync();
} catch (error) {
  console.error((error as Error).message);
  process.exit(1);
}
