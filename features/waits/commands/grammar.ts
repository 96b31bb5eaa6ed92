import { type Command, Option } from 'commander';
import * as parse from '../../../cli/arguments.ts';
import { remote, WITH_A_HARNESS } from '../../../cli/grammar/common.ts';

export function addRaiseCommand(program: Command): void {
  program
    .command('raise')
    .helpGroup(WITH_A_HARNESS)
    .description('raise an event for the sessions that wait for it')
    .argument('<name>', 'such as payment.settled')
    .option('--key <key>', 'what it is about, such as an order id')
    .option('--payload <json>', 'what the agent is told', parse.boxedJson)
    .addOption(new Option('--session <id>', 'only for this session').argParser(parse.id).conflicts('subject'))
    .option('--subject <id>', "only for this subject's sessions. A customer's session gets no other")
    .option('--id <id>', 'an event that is raised again with the same id counts once')
    .action(remote(async () => (await import('./raise.ts')).raise));
}
