import { type Command, Option } from 'commander';
import * as parse from '../../../cli/arguments.ts';
import { RUN_EXIT_CODES, remote, WITH_A_HARNESS } from '../../../cli/grammar/common.ts';

export function addForkCommand(program: Command): void {
  program
    .command('fork')
    .helpGroup(WITH_A_HARNESS)
    .description('go on from a point of a session in a new one, which repeats none of its effects')
    .argument('<session>', 'its id', parse.id)
    .argument('[message]', "the fork's first message, or - to read it from stdin (default: the turn's own)")
    .addOption(new Option('--turn <id>', 'go back to just before this turn').argParser(parse.id).conflicts('at'))
    .option('--at <seq>', 'go back to just after this event (default: the last)', parse.integer(1, 1e9))
    .option('--model <name>', "another of the agent's models: a purpose, or provider/model")
    .option('--instructions <file>', "in place of the agent's own")
    .option('--replace', 'close the session, and let the fork take its place')
    .addHelpText('after', RUN_EXIT_CODES)
    .action(remote(async () => (await import('./fork.ts')).fork));
}
