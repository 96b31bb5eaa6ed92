import { type Command, Option } from 'commander';
import * as parse from '../arguments.ts';
import { itemCommand, listCommand, reason, remote } from './common.ts';

const space = (description: string) => new Option('--space <name>', description);

function withFilters(command: Command): Command {
  return command
    .addOption(space('only those of this space'))
    .option('--subject <id>', 'only those of this customer')
    .option('--actor <id>', 'only those of this actor')
    .option('--kind <kind>', 'fact, schema, procedure, correction, friction or audit')
    .option('--status <status>', 'active, retracted or all', 'active');
}

export function addMemoryCommands(memory: Command): void {
  const load = () => import('../commands/memory.ts');
  withFilters(listCommand(memory, 'list memories, oldest first')).action(remote(async () => (await load()).list));
  memory
    .command('import')
    .description('write the sections of Markdown files, and the rows of CSV and JSONL files, as memories')
    .argument('<files...>', '.md, .jsonl, or a table in .csv, .tsv or .txt')
    .addOption(space("where to write them (default: 'default', which primes staff sessions)"))
    .option('--skip <names>', 'columns or keys to leave out, with commas between', (names) => names.split(','))
    .action(remote(async () => (await load()).importFiles));
  memory
    .command('recall')
    .description('show what a query recalls, and why')
    .argument('<query>', 'a question, or a few words')
    .addOption(space("where to look (default: 'default')"))
    .option('--limit <n>', 'how many to show', parse.integer(1, 100), 10)
    .action(remote(async () => (await load()).recall));
  itemCommand(memory, 'show', 'show a memory with its history').action(remote(async () => (await load()).show));
  itemCommand(memory, 'correct', "replace a memory's text, and keep the old text in its history")
    .argument('<text>', 'the new text')
    .option('--restore', 'bring it back if it has been retracted')
    .addOption(reason())
    .action(remote(async () => (await load()).correct));
  itemCommand(memory, 'retract', 'take a memory out of recall')
    .addOption(reason())
    .action(remote(async () => (await load()).retract));
  withFilters(memory.command('export'))
    .description('print memories as JSONL')
    .action(remote(async () => (await load()).exportAll));
  memory
    .command('erase')
    .description('delete every memory of one customer or actor, for good')
    .addOption(new Option('--subject <id>', 'the customer').conflicts('actor'))
    .option('--actor <id>', 'the actor')
    .action(remote(async () => (await load()).erase));
}
