import { type Command, Option } from 'commander';
import * as parse from '../../../../cli/arguments.ts';
import { itemCommand, listCommand, reason, remote, WITH_A_HARNESS } from '../../../../cli/grammar/common.ts';

export function addBatchCommands(program: Command): void {
  const load = () => import('./actions.ts');
  const seen = () =>
    new Option('--seen <code>', 'what `batches show` printed for the rows that you read').makeOptionMandatory();
  const batches = program
    .command('batches')
    .helpGroup(WITH_A_HARNESS)
    .description("review a script's proposals as one table");
  listCommand(batches, 'list batches, oldest first')
    .addOption(new Option('--state <state>', 'which to list').choices(['open', 'done', 'all']).default('open'))
    .option('--session <id>', 'only those of this session', parse.id)
    .action(remote(async () => (await load()).list));
  itemCommand(batches, 'show', 'show its rows, totals and outliers').action(remote(async () => (await load()).show));
  itemCommand(batches, 'approve', 'approve the rows that you read, except those that you strike')
    .addOption(seen())
    .option('--strike <rows>', 'reject these, by number or id, as in 3,7,10-12; may be repeated', parse.list)
    .addOption(reason())
    .action(remote(async () => (await load()).decide('approve')));
  itemCommand(batches, 'reject', 'reject all the rows that you read')
    .addOption(seen())
    .addOption(reason())
    .action(remote(async () => (await load()).decide('reject')));
}
