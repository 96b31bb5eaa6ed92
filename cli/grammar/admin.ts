import { type Command, Option } from 'commander';
import * as parse from '../arguments.ts';
import { itemCommand, listCommand, reason, remote } from './common.ts';

export function addAdminCommands(program: Command): void {
  addSwitchCommands(program.command('switches').description('switch a tool, egress or auto-approval off or on'));
  addBudgetCommands(program.command('budgets').description('see spend against its caps, and raise them'));
  addKeyCommands(program.command('keys').description("make, list and revoke the tenant's API keys"));
  program
    .command('console')
    .description('print a one-time link that signs a browser in to the console')
    .action(remote(async () => (await import('../commands/console.ts')).printLink));
}

function addSwitchCommands(switches: Command): void {
  const load = () => import('../commands/switches.ts');
  switches
    .command('list', { isDefault: true })
    .description('list the switches that have been set (the default)')
    .action(remote(async () => (await load()).list));
  for (const position of ['off', 'on'] as const) {
    switches
      .command(position)
      .description(`switch it ${position} for the tenant, on every worker`)
      .argument('<target>', 'tool:NAME, egress or auto_approval')
      .addOption(reason())
      .action(remote(async () => (await load()).set(position)));
  }
}

function addBudgetCommands(budgets: Command): void {
  const load = () => import('../commands/budgets.ts');
  const whose = (command: Command) =>
    command
      .addOption(
        new Option('--session <id>', "a session's, not the tenant's").argParser(parse.id).conflicts(['subject', 'day']),
      )
      .option('--subject <id>', "a customer's, not the tenant's");
  const whole = parse.integer(0, Number.MAX_SAFE_INTEGER);
  whose(budgets.command('show', { isDefault: true }))
    .description('show spend against each cap (the default)')
    .option('--day <date>', 'such as 2027-01-31, in UTC (default: today)')
    .action(remote(async () => (await load()).show));
  whose(budgets.command('raise'))
    .description("raise a session's cap, or today's, and resume what it paused")
    .option('--usd <cap>', 'money', parse.amount)
    .option('--tokens <cap>', 'tokens, in and out', whole)
    .option('--steps <cap>', 'attempts at model calls', whole)
    .option('--seconds <cap>', 'time', whole)
    .addOption(reason())
    .action(remote(async () => (await load()).raise));
}

function addKeyCommands(keys: Command): void {
  const load = () => import('../commands/keys.ts');
  const role = new Option('--role <role>', 'what it may do').choices([
    'operator',
    'reviewer',
    'auditor',
    'admin',
    'peer',
    'partner',
    'integration',
  ]);
  listCommand(keys, 'list keys, oldest first').action(remote(async () => (await load()).list));
  keys
    .command('create')
    .description('make a key, and print it this once')
    .argument('<actor>', 'the person or service that it acts as')
    .addOption(role.makeOptionMandatory())
    .option('--expertise <tags>', 'tags that proposals are routed by, with commas between', parse.list)
    .option('--work-role <name>', "selects the tenant's per-role configuration")
    .option('--expires-in <duration>', 'such as 12h or 90d (default: never)')
    .action(remote(async () => (await load()).create));
  itemCommand(keys, 'revoke', 'revoke a key for good').action(remote(async () => (await load()).revoke));
}
