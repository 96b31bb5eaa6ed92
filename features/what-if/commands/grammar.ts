import type { Command } from 'commander';
import * as parse from '../../../cli/arguments.ts';
import { remote, WITH_A_HARNESS } from '../../../cli/grammar/common.ts';
import { LIMITS } from '../../../values/limits.ts';

export function addWhatIfCommand(program: Command): void {
  program
    .command('what-if')
    .helpGroup(WITH_A_HARNESS)
    .description('try an auto-approval rule on past proposals')
    .argument('[tool]', "without one, list each tool's rule and reviews")
    .argument('[rule]', 'in CEL, as for autoApprove')
    .option('--limit <n>', 'how many of its latest proposals to try it on', parse.integer(1, LIMITS.whatIfProposals))
    .action(remote(async () => (await import('./action.ts')).whatIf));
}
