#!/usr/bin/env node
import { CommanderError } from 'commander';
import { CliError, EXIT, type ExitCode, reportFailure } from './failure.ts';
import { createOutput } from './output.ts';
import { addFeatureCommands, createProgram } from './program.ts';

// The pipe was closed, as `head` closes it once it has enough lines.
process.stdout.on('error', () => process.exit());
process.stderr.on('error', () => {});

const program = createProgram();
try {
  await (await import('../workers/proxy.ts')).proxyFetch();
  await addFeatureCommands(program, process.argv.slice(2));
  await program.parseAsync();
} catch (error) {
  process.exitCode = exitCodeAfter(error);
}
// A user's config may hold connections open, so the process is ended once its output is through.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));

function exitCodeAfter(error: unknown): ExitCode {
  const report = (failure: unknown) => reportFailure(createOutput(program.opts().json === true), failure);
  if (!(error instanceof CommanderError)) return report(error);
  if (error.exitCode === 0) return EXIT.ok;
  if (error.code === 'commander.help') return EXIT.usage;
  const cause = error.message
    .replace(/^error: /, '')
    .replace('\n', ' ')
    .replace(/\.$/, '');
  return report(new CliError('usage', `${cause}; see --help.`));
}
