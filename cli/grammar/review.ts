import { type Command, Option } from 'commander';
import * as parse from '../arguments.ts';
import { itemCommand, listCommand, reason, remote } from './common.ts';

export function addProposalCommands(proposals: Command): void {
  const load = () => import('../commands/proposals.ts');
  const digest = () => new Option('--digest <digest>', 'refuse unless the proposal has this digest');
  listCommand(proposals, 'list proposals, oldest first')
    .option('--status <status>', 'such as awaiting_confirmation, executed or shadowed; or all', 'pending')
    .option('--mine', 'only those that this key may decide')
    .option('--session <id>', 'only those of this session', parse.id)
    .action(remote(async () => (await load()).list));
  itemCommand(proposals, 'show', 'show a proposal with its evidence').action(remote(async () => (await load()).show));
  itemCommand(proposals, 'approve', 'approve a proposal, which then runs once')
    .option('--args <json>', 'run it with these arguments instead of all the proposed ones', parse.jsonObject)
    .addOption(digest())
    .addOption(reason())
    .action(remote(async () => (await load()).decide('approve')));
  itemCommand(proposals, 'reject', 'reject a proposal; the agent is told the reason')
    .addOption(digest())
    .addOption(reason())
    .action(remote(async () => (await load()).decide('reject')));
  itemCommand(proposals, 'confirm', "pass on the customer's yes")
    .addOption(digest())
    .action(remote(async () => (await load()).confirm('confirm')));
  itemCommand(proposals, 'decline', "pass on the customer's no")
    .addOption(digest())
    .action(remote(async () => (await load()).confirm('decline')));
  itemCommand(proposals, 'undo', 'reverse an executed proposal, and wait for the outcome')
    .addOption(reason())
    .action(remote(async () => (await load()).undo));
}

export function addDeadLetterCommands(letters: Command): void {
  const load = () => import('../commands/dead-letters.ts');
  listCommand(letters, 'list dead letters, oldest first')
    .option('--status <status>', 'open, resolved, withdrawn or all', 'open')
    .option('--session <id>', 'only those of this session', parse.id)
    .action(remote(async () => (await load()).list));
  itemCommand(letters, 'retry', 'make the call again')
    .addOption(reason())
    .action(remote(async () => (await load()).resolve('retry')));
  letters
    .command('retry-all')
    .description('retry each open one that matches, unless its outcome is unknown')
    .addOption(new Option('--kind <kind>', 'only calls of models, or of tools').choices(['model', 'tool']))
    .option('--tool <name>', 'only calls of this tool')
    .option('--agent <name>', 'only those of this agent')
    .option('--session <id>', 'only those of this session', parse.id)
    .option('--since <time>', 'only those that failed since then, such as 2027-01-04T09:30:00Z')
    .addOption(reason())
    .action(remote(async () => (await import('../commands/bulk.ts')).retryAll));
  itemCommand(letters, 'skip', 'go on without the call; skipping a model call ends the turn')
    .addOption(reason())
    .action(remote(async () => (await load()).resolve('skip')));
  itemCommand(letters, 'supply', "give the tool's result yourself")
    .argument('<result>', 'the result, as JSON', parse.json)
    .addOption(reason())
    .action(remote(async () => (await load()).supply));
}

export function addHandoverCommands(program: Command, sessions: Command): void {
  const load = () => import('../commands/handover.ts');
  const escalations = program.command('escalations').description('list the sessions that were handed to a person');
  listCommand(escalations, 'list escalations, oldest first')
    .option('--status <status>', 'open, taken, closed or all', 'open')
    .option('--session <id>', 'only those of this session', parse.id)
    .action(remote(async () => (await load()).list));
  itemCommand(sessions, 'take-over', 'take a session from the agent').action(
    remote(async () => (await load()).takeOver),
  );
  itemCommand(sessions, 'reply', 'reply in a session that you have taken over')
    .argument('<text>', 'the reply')
    .action(remote(async () => (await load()).reply));
  itemCommand(sessions, 'hand-back', 'give a session back to the agent')
    .option('--note <text>', 'what the agent should know')
    .action(remote(async () => (await load()).handBack));
}
