import { type Command, InvalidArgumentError } from 'commander';
import * as parse from '../../../cli/arguments.ts';
import { local, reason, remote, WITH_A_HARNESS } from '../../../cli/grammar/common.ts';

export interface Named {
  name: string;
  version?: number;
}

function named(value: string): Named {
  const [, name, version] = /^([^@]+)(?:@([1-9]\d{0,8}))?$/.exec(value) ?? [];
  if (!name) throw new InvalidArgumentError('Expected a name, or name@version.');
  return { name, version: version ? Number(version) : undefined };
}

export function addSkillCommands(program: Command): void {
  const skills = program
    .command('skills')
    .helpGroup(WITH_A_HARNESS)
    .description('propose, evaluate, approve and promote skill bundles');
  const load = () => import('./actions.ts');
  const about = (name: string, description: string, which = 'the latest') =>
    skills.command(name).description(description).argument('<skill>', `name@version, or a name for ${which}`, named);
  const folder = ['<folder>', 'a folder with a SKILL.md, or a folder of such folders'] as const;

  skills
    .command('list', { isDefault: true })
    .description('list bundles, and the version of each that is in force (the default)')
    .action(remote(async () => (await load()).list));
  about('show', "show a version's evaluation, production score and steps").action(
    remote(async () => (await load()).show),
  );
  about('history', 'list every step taken with a bundle', 'all').action(remote(async () => (await load()).history));
  skills
    .command('check')
    .description('read bundles from disk, with no harness, and say what is wrong or left out')
    .argument(...folder)
    .action(local(async () => (await load()).check));
  skills
    .command('propose')
    .description('store each bundle that has changed as its next version')
    .argument(...folder)
    .addOption(reason())
    .action(remote(async () => (await load()).propose));
  about('evaluate', 'run its scenarios on the server; exits 1 if it is refused').action(
    remote(async () => (await load()).evaluate),
  );
  about('approve', "approve someone else's version that has passed")
    .option('--acknowledge <codes>', "the evaluation's warnings, with commas between", parse.list)
    .addOption(reason())
    .action(remote(async () => (await load()).approve));
  about('reject', 'reject a version for good')
    .addOption(reason())
    .action(remote(async () => (await load()).reject));
  about('promote', "put an approved version in force, from each session's next turn").action(
    remote(async () => (await load()).promote),
  );
  about('demote', 'take a version out of force, and return to the last good one', 'the one in force')
    .addOption(reason().makeOptionMandatory())
    .action(remote(async () => (await load()).demote));
}
