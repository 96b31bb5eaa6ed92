import { type Command, Option } from 'commander';
import * as parse from '../../../cli/arguments.ts';
import { CliError } from '../../../cli/failure.ts';
import { itemCommand, listCommand, remote, WITH_A_HARNESS } from '../../../cli/grammar/common.ts';
import type { Remote } from '../../../cli/program.ts';
import { must } from '../../../core/session/state.ts';
import { LIMITS } from '../../../values/limits.ts';
import type { EachOptions } from './each.ts';

const EXIT_CODES = `With --each: 0 every row is done, 1 a row failed or was cancelled, 3 rows wait or the job is paused, 4 only unverified replies failed, 5 only turns that were cut short.`;

const changeOptions = () => [
  new Option('--concurrency <n>', 'how many rows are at work at once (at first 4)').argParser(
    parse.integer(1, LIMITS.jobConcurrency),
  ),
  new Option('--usd <cap>', 'the most that all rows together may cost').argParser(parse.amount),
  new Option('--tokens <cap>', 'the most tokens that they may use').argParser(
    parse.integer(0, Number.MAX_SAFE_INTEGER),
  ),
];

const outOption = () => new Option('--out <file>', 'where the results go: a .csv or a .jsonl');

function addEachOption(run: Command): void {
  const each = new Option(
    '--each <file>',
    'run one session for each row of a CSV, TSV, JSON or JSONL file. {{column}} in the message stands for a cell',
  );
  const further = [
    outOption(),
    new Option('--subject-column <name>', "the column that has the id of each row's customer"),
    new Option('--output-schema <file>', 'a JSON Schema for each reply, whose fields become columns'),
    ...changeOptions(),
    new Option('--job <name>', "the job to start or resume (default: the file's name)"),
    new Option('--retry-failed', 'run failed and cancelled rows again, unless they had started an effect'),
    new Option('--repeat-effects', 'as --retry-failed, and those rows too'),
  ];
  each.conflicts(['session', 'subject', 'attach', 'scan', 'extract']);
  for (const option of [each, ...further]) run.addOption(option.helpGroup('For each row of a file:'));
  run.addHelpText('after', EXIT_CODES).action(
    remote(async () => async (given: Remote, input: string, options: Partial<EachOptions>) => {
      const { each: file } = options;
      if (file !== undefined) return (await import('./each.ts')).runEach(given, input, { ...options, each: file });
      const stray = further.find((option) => option.attributeName() in options);
      if (stray) throw new CliError('usage', `${stray.long} needs --each.`);
      return (await import('../../../cli/commands/run.ts')).run(given, input, options);
    }),
  );
}

export function addJobCommands(program: Command): void {
  addEachOption(
    must(
      program.commands.find((command) => command.name() === 'run'),
      'run',
    ),
  );
  const load = () => import('./jobs.ts');
  const jobs = program
    .command('jobs')
    .helpGroup(WITH_A_HARNESS)
    .description('list, resume and cancel the jobs of run --each');
  listCommand(jobs, 'list jobs, newest first').action(remote(async () => (await load()).list));
  itemCommand(jobs, 'show', "show a job's progress and spend")
    .addOption(outOption())
    .action(remote(async () => (await load()).show));
  const resume = itemCommand(jobs, 'resume', 'change its budget or concurrency, and go on');
  for (const option of changeOptions()) resume.addOption(option);
  resume.action(remote(async () => (await load()).resume));
  itemCommand(jobs, 'cancel', 'start no further row, and close the open sessions').action(
    remote(async () => (await load()).cancel),
  );
}
