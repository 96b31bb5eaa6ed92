// The command line's grammar. A command's code is imported only when it runs, which keeps the others quick to start.

import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import * as parse from './arguments.ts';
import type { Connection } from './connection.ts';
import { addAdminCommands } from './grammar/admin.ts';
import { addAuditCommands, addOfflineCommands } from './grammar/audit.ts';
import { addClusterCommands } from './grammar/cluster.ts';
import {
  configOption,
  itemCommand,
  listCommand,
  local,
  RUN_EXIT_CODES,
  remote,
  SET_UP,
  WITH_A_HARNESS,
} from './grammar/common.ts';
import { addMcpCommands } from './grammar/mcp.ts';
import { addMemoryCommands } from './grammar/memory.ts';
import { addDeadLetterCommands, addHandoverCommands, addProposalCommands } from './grammar/review.ts';
import type { Output } from './output.ts';

/** What a client command works with. */
export interface Remote {
  output: Output;
  connection: Connection;
}

const ENVIRONMENT = `
Environment:
  BRIDLE_HOME                  where local state and dev.json are kept (default: .bridle)
  BRIDLE_URL, BRIDLE_API_KEY   the harness that client commands use instead of dev.json

New here? \`bridle demo\` shows a whole session, and \`bridle init\` starts your own.`;

export function createProgram(): Command {
  const { version } = createRequire(import.meta.url)('bridle-harness/package.json');
  const program = new Command('bridle')
    .description('Durable, governed, replayable AI agent sessions on Temporal.')
    .version(version)
    .option('--json', 'print only JSON on stdout')
    .option('--tenant <name>', "for client commands: use this tenant's keys from dev.json")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError() {} })
    .addHelpText('after', ENVIRONMENT)
    .exitOverride();
  program.commandsGroup(SET_UP);
  addLocalCommands(program);
  addClusterCommands(program);

  addMcpCommands(program);

  program.commandsGroup(WITH_A_HARNESS);
  addConversationCommands(program);
  const sessions = program.command('sessions').description('list, inspect and control sessions');
  addSessionCommands(sessions);
  addHandoverCommands(program, sessions);
  addProposalCommands(program.command('proposals').description('review the actions that agents propose'));
  addDeadLetterCommands(program.command('dead-letters').description('resolve calls that failed or may have run'));
  addAuditCommands(program, sessions);
  addMemoryCommands(program.command('memory').description('import, search, correct and erase memories'));

  addAdminCommands(program);
  program.commandsGroup('Work offline:');
  addOfflineCommands(program);
  return program.helpCommand(false);
}

/** Loading the features takes longer than most commands do, so it is left out if the kernel has all that is asked for. */
export async function addFeatureCommands(program: Command, args: string[]): Promise<void> {
  const name = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '--tenant');
  const command = program.commands.find((each) => each.name() === name);
  if (args[0] === '--version' || (command && !mayNeedFeature(command, args))) return;
  for (const feature of (await import('../workers/features.ts')).FEATURES) await feature.commands?.(program);
}

/** A feature can add options to a command that has no subcommands, and its help then lists them. */
function mayNeedFeature({ commands, options, parent }: Command, args: string[]): boolean {
  const known = [...options, ...(parent?.options ?? [])].map(({ long }) => long);
  return commands.length === 0 && args.some((arg) => /^(--\w|-h$)/.test(arg) && !known.includes(arg.split('=')[0]));
}

const port = () =>
  new Option('--port <n>', "the API's port on loopback; 0 takes any").argParser(parse.integer(0, 65535));

/** Done before the slow imports, because a script may be waiting for dev.json to appear. */
const removeStaleDevFile = async () => (await import('./stale-dev-file.ts')).removeStaleDevFile();

function addLocalCommands(program: Command): void {
  program
    .command('init')
    .description('write a starter bridle.config.ts')
    .action(local(async () => (await import('./commands/init.ts')).init));
  program
    .command('dev')
    .description('run your agents, with Temporal and a database, on loopback')
    .addOption(configOption())
    .addOption(port())
    .hook('preAction', removeStaleDevFile)
    .action(local(async () => (await import('./commands/dev.ts')).dev));
  program
    .command('demo')
    .description('play a whole session at a produce distributor')
    .option('--serve', 'use the usual home, and keep serving afterwards')
    .addOption(port())
    .hook('preAction', (demo) => (demo.opts().serve ? removeStaleDevFile() : undefined))
    .action(local(async () => (await import('./commands/demo.ts')).demo));
  program
    .command('doctor')
    .description('check the set-up, and say how to mend it')
    .addOption(configOption())
    .option('--live', 'have each model call a tool and read its result')
    .option('--call-model', 'send each model one short request')
    .action(local(async () => (await import('./commands/doctor.ts')).doctor));
}

const AUDIENCES = ['operator', 'customer', 'federal'];

function withSessionOptions(command: Command): Command {
  const session = new Option('--session <id>', 'go on with this session instead of starting one');
  return command
    .option('--agent <name>', 'the agent, if the config has several')
    .addOption(new Option('--audience <name>', 'whom it is for (default: operator)').choices(AUDIENCES))
    .option('--subject <id|json>', 'the customer that the session is about', parse.subject)
    .option('--metadata <json>', 'an object that tools and rules can read', parse.jsonObject)
    .option('--time-zone <name>', "in which the agent is told the time (default: the config's)")
    .addOption(session.argParser(parse.id).conflicts(['agent', 'audience', 'subject', 'metadata', 'timeZone']));
}

function addConversationCommands(program: Command): void {
  withSessionOptions(program.command('run'))
    .description('send one message, and print the reply or what it waits for')
    .argument('<input>', 'the message, or - to read it from stdin')
    .option('--attach <file>', 'an image, a document or a recording; may be repeated', collect)
    .option('--scan <file>', 'an image whose text is to be read; may be repeated', collect)
    .option('--extract <schema>', "fill in this schema of the config's inputs.extract from each document")
    .addHelpText('after', RUN_EXIT_CODES)
    .action(remote(async () => (await import('./commands/run.ts')).run));
  withSessionOptions(program.command('chat'))
    .description('talk to an agent, and watch it work')
    .action(remote(async () => (await import('./commands/chat.ts')).chat));
}

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

const CONTROLS = {
  stop: 'end the open turn, and withdraw its proposals',
  suspend: 'start no further step until it is resumed',
  resume: 'go on with a suspended session',
  close: 'end a session for good',
} as const;

function addSessionCommands(sessions: Command): void {
  const load = () => import('./commands/sessions.ts');
  listCommand(sessions, 'list sessions, newest first')
    .option(
      '--status <status>',
      'running, waiting, awaiting_approval, awaiting_input, needs_review, idle, suspended or closed',
    )
    .option('--agent <name>', 'only those of this agent')
    .option('--subject <id>', 'only those about this customer')
    .action(remote(async () => (await load()).list));
  itemCommand(sessions, 'show', 'show a session, its latest reply and what it waits for').action(
    remote(async () => (await load()).show),
  );
  itemCommand(sessions, 'messages', 'print the conversation').action(remote(async () => (await load()).messages));
  itemCommand(sessions, 'events', "print a session's event log")
    .option('--follow', 'keep printing events until the session closes')
    .action(remote(async () => (await load()).events));
  itemCommand(sessions, 'sent', 'print what a model provider was sent')
    .option('--seq <n>', 'the seq of an agent.model_requested (default: the last)', parse.integer(1, 1e9))
    .action(remote(async () => (await import('./commands/sent.ts')).sent));
  itemCommand(sessions, 'answer', 'give a client tool the result that it waits for')
    .argument('<call>', "the call's id", parse.id)
    .addOption(new Option('--result <json>', 'its result').argParser(parse.boxedJson).conflicts('error'))
    .option('--error <text>', 'why it failed')
    .action(remote(async () => (await import('./commands/paused.ts')).answer));
  itemCommand(sessions, 'credential', "give a session one of its user's credentials, from stdin")
    .argument('<name>', 'as its tools name it')
    .action(remote(async () => (await import('./commands/paused.ts')).credential));
  for (const name of Object.keys(CONTROLS) as (keyof typeof CONTROLS)[]) {
    itemCommand(sessions, name, CONTROLS[name]).action(remote(async () => (await load()).control(name)));
  }
  sessions
    .command('resume-all')
    .description('resume each suspended session that matches')
    .option('--suspend-reason <reason>', 'such as worker_crashed, or requested for those that a person suspended')
    .option('--agent <name>', 'only those of this agent')
    .option('--subject <id>', 'only those about this customer')
    .action(remote(async () => (await import('./commands/bulk.ts')).resumeAll));
}
