import type { Command } from 'commander';
import { createOutput } from '../../../cli/output.ts';

/** A population is run as evals are, so its command is one of theirs. */
export function addPopulationCommand(program: Command): void {
  const evals = program.commands.find((command) => command.name() === 'eval');
  evals
    ?.command('population')
    .description('run native and guest agents for some rounds on shared backends, in this process')
    .argument('<file>', 'the YAML file')
    .requiredOption('--out <folder>', 'for the checkpoint, the logs and the manifest')
    .option('--resume', 'go on after the last round in that folder')
    .option('--config <file>', 'the config file')
    .action(async function (this: Command, path: string, options: { out: string }) {
      const { json, tenant } = this.optsWithGlobals<{ json?: true; tenant?: string }>();
      const { population } = await import('./population.ts');
      process.exitCode = await population({ output: createOutput(json === true), tenant }, path, options);
    });
}
