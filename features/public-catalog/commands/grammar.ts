import { type Command, InvalidArgumentError, Option } from 'commander';
import * as parse from '../../../cli/arguments.ts';
import { hostOption, local, SET_UP } from '../../../cli/grammar/common.ts';
import { PLANS } from '../plans.ts';

const ENVIRONMENT = `
Environment:
  BRIDLE_PUBLIC_DATABASE_URL   for serving: the URL that \`bridle public role\` prints
  BRIDLE_DATABASE_URL          for role and keys: the harness's own database`;

function matching(pattern: RegExp, advice: string) {
  return (text: string): string => {
    if (pattern.test(text)) return text;
    throw new InvalidArgumentError(advice);
  };
}

const plan = () => new Option('--plan <plan>', 'the limits that it has').choices(Object.keys(PLANS));

function withOverrides(command: Command): Command {
  return command
    .option('--quota <n>', "calls a month, in place of the plan's", parse.integer(1, 2_000_000_000))
    .option('--rate <n>', "calls a minute, in place of the plan's", parse.integer(1, 1_000_000));
}

export function addPublicCommands(program: Command): void {
  const load = () => import('./owner.ts');
  const tier = program
    .command('public')
    .helpGroup(SET_UP)
    .description('serve public documents to outside developers, read-only')
    .option('--port <n>', 'the port; 0 takes any', parse.integer(0, 65535), 4651)
    .addOption(hostOption())
    .addHelpText('after', ENVIRONMENT)
    .action(local(async () => (await import('./serve.ts')).serve));
  tier
    .command('role')
    .description("create the server's database role, or give it a new password, and print its URL")
    .action(local(async () => (await load()).role));

  const keys = tier.command('keys').description("manage developers' keys");
  const onKey = (name: string, description: string) =>
    keys.command(name).description(description).argument('<id>', 'as the list shows it', parse.id);
  keys
    .command('list', { isDefault: true })
    .description('list keys with their usage (the default)')
    .action(local(async () => (await load()).list));
  withOverrides(keys.command('create').addOption(plan().default('free')))
    .description('create a key, and print it once')
    .argument('<developer>', 'whom it is for', matching(/^\S.{0,199}$/, 'Give a name of up to 200 characters.'))
    .action(local(async () => (await load()).create));
  withOverrides(onKey('update', 'move a key to another plan').addOption(plan().makeOptionMandatory())).action(
    local(async () => (await load()).update),
  );
  onKey('revoke', 'end a key for good').action(local(async () => (await load()).revoke));
  onKey('reinstate', 'lift a suspension').action(local(async () => (await load()).reinstate));
  onKey('calls', "list a key's audited calls, newest first")
    .option('--limit <n>', 'how many to list', parse.integer(1, 1000), 50)
    .option('--cursor <cursor>', 'go on where an earlier list ended', parse.integer(1, Number.MAX_SAFE_INTEGER))
    .action(local(async () => (await load()).calls));
}
