import type { Command } from 'commander';
import * as parse from '../../../cli/arguments.ts';
import { reason, remote, WITH_A_HARNESS } from '../../../cli/grammar/common.ts';

export function addScheduleCommands(program: Command): void {
  const schedules = program
    .command('schedules')
    .helpGroup(WITH_A_HARNESS)
    .description('list, pause, resume and run schedules');
  const load = () => import('./actions.ts');
  const about = (name: string, description: string) =>
    schedules.command(name).description(description).argument('<name>', "the schedule's, as the config has it");

  schedules
    .command('list', { isDefault: true })
    .description('list schedules, each with its next firing and its last run (the default)')
    .action(remote(async () => (await load()).list));
  about('show', 'show a schedule and its runs, newest first')
    .option('--limit <n>', 'how many runs to list', parse.integer(1, 1000), 20)
    .option('--cursor <cursor>', 'go on where an earlier list ended')
    .action(remote(async () => (await load()).show));
  about('pause', 'stop it from firing; a run that has started goes on')
    .addOption(reason())
    .action(remote(async () => (await load()).pause));
  about('resume', 'let it fire again, from its next time on').action(remote(async () => (await load()).resume));
  about('run', 'fire it now, even if it is paused').action(remote(async () => (await load()).run));
}
