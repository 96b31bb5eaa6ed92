import { type Command, InvalidArgumentError, Option } from 'commander';
import * as parse from '../../../cli/arguments.ts';
import type { ExitCode } from '../../../cli/failure.ts';
import { itemCommand, SET_UP } from '../../../cli/grammar/common.ts';
import { createOutput } from '../../../cli/output.ts';
import type { Place } from './backend.ts';

const VARIANTS = `
A setting is model=NAME, instructions=FILE, memory=on|off, tools=A,B, skills=NAME@VERSION,
or config for no change.

Examples:
  bridle eval --with model=eval --against model=production --repeats 5
  bridle eval --against memory=off
  bridle eval --baseline last.json --junit report.xml`;

/** These work with or without a running harness. */
function anywhere<Args extends unknown[]>(
  pick: (commands: typeof import('./actions.ts')) => (place: Place, ...args: Args) => Promise<ExitCode> | Promise<void>,
) {
  return async function (this: Command, ...args: Args) {
    const { json, tenant } = this.optsWithGlobals<{ json?: true; tenant?: string }>();
    const place = { output: createOutput(json === true), tenant };
    process.exitCode = (await pick(await import('./actions.ts'))(place, ...args)) ?? 0;
  };
}

const repeated = (text: string, earlier: string[] = []) => [...earlier, text];

function share(text: string): number {
  if (/^(0?\.\d+|0|1(\.0*)?)$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a share from 0 to 1, such as 0.9.');
}

export function addEvalCommands(program: Command): void {
  const evals = program
    .command('eval')
    .helpGroup(SET_UP)
    .description('grade the agent on scenarios, with a live model and no live tool');
  const running = evals
    .command('run', { isDefault: true })
    .description('run scenarios; fails below the threshold, or on a regression (the default)')
    .argument('[paths...]', 'YAML or CSV files, or folders (default: evals)')
    .option('--session <id>', 'a recorded session, as a scenario', parse.list)
    .option('--tag <tag>', 'only scenarios with this tag', parse.list)
    .option('--with <setting>', 'change the agent that is judged; may be repeated', repeated)
    .option('--against <setting>', 'compare it with this variant; may be repeated', repeated)
    .addOption(
      new Option('--baseline <run>', 'compare it with a stored run: an id, latest, or a file from --out').conflicts(
        'against',
      ),
    )
    .option('--repeats <n>', 'how often to run each scenario (default: 1)', parse.integer(1, 50))
    .option('--threshold <share>', 'the least score (default: 1, or 0 in a comparison)', share)
    .option('--concurrency <n>', 'how many trials at once (default: 4)', parse.integer(1, 32))
    .option('--label <text>', 'a note for the list of runs')
    .option('--out <file>', 'write the run as JSON')
    .option('--junit <file>', 'write the run as JUnit XML')
    .option('--config <file>', 'the config file, if no harness is running')
    .addHelpText('after', VARIANTS)
    .action(anywhere(({ run }) => run));
  evals.addHelpText('after', () => `\n${running.helpInformation()}${VARIANTS}`);
  evals
    .command('add')
    .description('turn a session into a regression case')
    .argument('<id>', 'the session', parse.id)
    .option('--name <name>', "the scenario's name")
    .option('--out <file>', 'where to write it (default: in evals)')
    .action(anywhere(({ add }) => add));
  evals
    .command('list')
    .description('list runs, newest first')
    .option('--limit <n>', 'how many to list', parse.integer(1, 1000), 50)
    .option('--cursor <cursor>', 'go on where an earlier list ended', parse.id)
    .action(anywhere(({ list }) => list));
  itemCommand(evals, 'show', 'show a run').action(anywhere(({ show }) => show));
  evals
    .command('board')
    .description('show the gradeboard; fails if it has not passed')
    .option('--days <n>', 'how far back to look', parse.integer(1, 3650), 30)
    .action(anywhere(({ board }) => board));
}
