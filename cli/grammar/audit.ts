import { type Command, Option } from 'commander';
import * as parse from '../arguments.ts';
import { itemCommand, listCommand, remote } from './common.ts';

const mode = (description: string) => new Option('--mode <mode>', description).choices(['full_replay', 'model_replay']);

export function addAuditCommands(program: Command): void {
  addReplayCommands(program);
}

function addReplayCommands(program: Command): void {
  const load = () => import('../commands/replay.ts');
  program
    .command('replay')
    .description('reproduce a session from its record; fails if it diverges')
    .argument('<id>', 'the session', parse.id)
    .addOption(mode("under the recorded configuration, or with model_replay under today's").default('full_replay'))
    .action(remote(async () => (await load()).replay));
  const replays = program.command('replays').description('list and inspect earlier replays');
  listCommand(replays, 'list replays, newest first')
    .option('--session <id>', 'only those of this session', parse.id)
    .addOption(mode('only those in this mode'))
    .option('--verdict <verdict>', 'identical, diverged or divergence_explained')
    .action(remote(async () => (await load()).list));
  itemCommand(replays, 'show', 'show a replay, with its diff').action(remote(async () => (await load()).show));
}
