import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { CliError, type ExitCode } from '../../../cli/failure.ts';
import { readMessage } from '../../../cli/message.ts';
import { printOutcome } from '../../../cli/outcome.ts';
import type { Remote } from '../../../cli/program.ts';
import { decode } from '../../../values/decode.ts';
import { messageOf } from '../../../values/text.ts';
import type { NewFork } from '../request.ts';

interface ForkOptions {
  turn?: string;
  at?: number;
  model?: string;
  instructions?: string;
  replace?: true;
}

export async function fork(
  { output, connection }: Remote,
  id: string,
  message: string | undefined,
  { turn, at, model, instructions, replace }: ForkOptions,
): Promise<ExitCode> {
  const asked: NewFork = {
    turnId: turn,
    seq: at,
    input: message === undefined ? undefined : await readMessage(message),
    model,
    instructions: instructions === undefined ? undefined : await readInstructions(instructions),
    replace,
    wait: true,
  };
  const client = connection.as('operator');
  const idempotencyKey = randomUUID();
  return printOutcome(output, client, () => client.sessions.fork(id, asked, { idempotencyKey }));
}

async function readInstructions(file: string): Promise<string> {
  try {
    return decode(await readFile(file)).trimEnd();
  } catch (error) {
    throw new CliError('invalid_request', `--instructions: cannot read ${file}: ${messageOf(error)}`);
  }
}
