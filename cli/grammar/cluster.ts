import { type Command, InvalidArgumentError, Option } from 'commander';
import * as parse from '../arguments.ts';
import { createOutput } from '../output.ts';
import { configOption, hostOption, local } from './common.ts';

const AUDIENCES = ['operator', 'customer', 'federal', 'a2a', 'partner'];

const ENVIRONMENT = `
Environment, all required:
  BRIDLE_DATABASE_URL   a PostgreSQL server, after \`bridle db migrate\`
  TEMPORAL_ADDRESS      a Temporal cluster or Temporal Cloud
  BRIDLE_SIGNING_KEY    an Ed25519 private key in PEM form, or its file in BRIDLE_SIGNING_KEY_PATH`;

const seconds = parse.integer(0, 86_400);

function audiences(text: string, earlier?: string[]): string[] {
  const all = parse.list(text, earlier);
  if (all.every((name) => AUDIENCES.includes(name))) return [...new Set(all)];
  throw new InvalidArgumentError(`Give some of ${AUDIENCES.join(', ')}, with commas between.`);
}

function asProcess(command: Command, port: number): Command {
  return command
    .addOption(configOption())
    .addOption(hostOption())
    .option('--port <n>', 'the port; 0 takes any', parse.integer(0, 65535), port)
    .option('--drain-timeout <seconds>', 'how long it may take to shut down', parse.integer(1, 86_400), 90)
    .addHelpText('after', ENVIRONMENT);
}

export function addClusterCommands(program: Command): void {
  asProcess(program.command('serve'), 4650)
    .description('run one API process of a cluster')
    .option('--drain-delay <seconds>', 'how long it goes on answering after it reports not ready', seconds, 0)
    .action(local(async () => (await import('../commands/serve.ts')).serve));
  asProcess(program.command('worker'), 4652)
    .description('run one worker process of a cluster')
    .addOption(
      new Option('--audience <names>', `whose sessions it runs: ${AUDIENCES.join(', ')}`)
        .argParser(audiences)
        .makeOptionMandatory(),
    )
    .action(local(async () => (await import('../commands/worker.ts')).worker));
  addDatabaseCommands(program.command('db').description('look after the database'));
}

function addDatabaseCommands(db: Command): void {
  const load = () => import('../commands/db.ts');
  db.command('migrate')
    .description('bring the schema in BRIDLE_DATABASE_URL up to date')
    .action(local(async () => (await load()).migrate));
  db.command('admin-key')
    .description('make an admin key straight in the database, for --tenant or the default one, and print it this once')
    .argument('<actor>', 'the person or service that it acts as')
    .option('--expires-in <duration>', 'such as 12h or 90d (default: never)')
    .action(async (actor: string, _, command: Command) => {
      const { json, tenant, expiresIn } = command.optsWithGlobals();
      await (await load()).adminKey(createOutput(json === true), { actor, tenant, expiresIn });
    });
  db.command('withdraw-key')
    .description('accept no more approvals or tokens that a signing key has signed, for good')
    .argument('<fingerprint>', 'as `bridle audit keys` shows it')
    .action(local(async () => (await load()).withdrawKey));
  db.command('revive')
    .description('give every open session a workflow again, and hold the effects that a restore may have forgotten')
    .option('--database-intact', 'only Temporal was lost, so hold nothing')
    .action(async (_, command: Command) => {
      const { json, databaseIntact } = command.optsWithGlobals();
      await (await load()).revive(createOutput(json === true), { restored: !databaseIntact });
    });
  db.command('rebuild')
    .description('recreate every index and projection from the tables of record, while no harness runs')
    .action(local(async () => (await load()).rebuild));
}
