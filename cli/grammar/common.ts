import { type Command, Option } from 'commander';
import * as parse from '../arguments.ts';
import { CliError, type ExitCode } from '../failure.ts';
import type { Output } from '../output.ts';
import { createOutput } from '../output.ts';
import type { Remote } from '../program.ts';
import { suggestWithin } from '../views/layout.ts';

type Outcome = Promise<ExitCode> | Promise<void>;
type Globals = { json?: true; tenant?: string };

/** The handler gets the output, then the command's arguments and its options. */
export function local<Args extends unknown[]>(load: () => Promise<(output: Output, ...args: Args) => Outcome>) {
  return async function (this: Command, ...args: Args) {
    const { json, tenant } = this.optsWithGlobals<Globals>();
    if (tenant !== undefined) throw new CliError('usage', `--tenant is for client commands, not for ${this.name()}.`);
    const output = createOutput(json === true);
    process.exitCode = (await (await load())(output, ...args)) ?? 0;
  };
}

export function remote<Args extends unknown[]>(load: () => Promise<(remote: Remote, ...args: Args) => Outcome>) {
  return async function (this: Command, ...args: Args) {
    const { json, tenant } = this.optsWithGlobals<Globals>();
    const output = createOutput(json === true);
    if (tenant !== undefined) suggestWithin(tenant);
    const [{ withConnection }, handler] = await Promise.all([import('../connection.ts'), load()]);
    process.exitCode = await withConnection(
      tenant,
      async (connection) => (await handler({ output, connection }, ...args)) ?? 0,
    );
  };
}

export const configOption = () =>
  new Option('--config <file>', 'the config file (default: bridle.config.ts, .mts, .mjs or .js)');

export const hostOption = () =>
  new Option('--host <address>', 'the address to listen on').argParser(parse.host).default('127.0.0.1');

export const reason = () => new Option('--reason <text>', 'a note for the record');

export function listCommand(parent: Command, description: string): Command {
  return parent
    .command('list', { isDefault: true })
    .description(`${description} (the default)`)
    .option('--limit <n>', 'how many to list', parse.integer(1, 1000), 50)
    .option('--cursor <cursor>', 'go on where an earlier list ended');
}

export function itemCommand(parent: Command, name: string, description: string): Command {
  return parent.command(name).description(description).argument('<id>', 'as the list shows it', parse.id);
}

export const SET_UP = 'Set up and serve:';

export const WITH_A_HARNESS = 'Work with a running harness:';

export const RUN_EXIT_CODES = `
Exit codes: 0 replied, 1 failed or stopped, 2 wrong usage, 3 waits for a person, input, a time or an event, 4 the reply is unverified,
5 a limit cut the turn short.`;
