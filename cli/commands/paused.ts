// Answering a paused call by hand, in place of the user's app.
import { text as readText } from 'node:stream/consumers';
import type { Json } from '../../values/json.ts';
import { CliError } from '../failure.ts';
import type { Remote } from '../program.ts';
import { statusView } from '../views/status.ts';

export async function answer(
  { output, connection }: Remote,
  id: string,
  callId: string,
  { result, error }: { result?: { value: Json }; error?: string },
): Promise<void> {
  if (!result && error === undefined) throw new CliError('usage', 'Give --result or --error.');
  const session = await connection.as('operator').sessions.answerCall(id, callId, { result: result?.value, error });
  output.result(session, [`Answered ${callId}. Session ${session.id} is `, statusView(session.status), '.']);
}

/** The value is never an argument, which the shell's history and other users' `ps` would show. */
export async function credential({ output, connection }: Remote, id: string, name: string): Promise<void> {
  const value = process.stdin.isTTY ? '' : (await readText(process.stdin)).trim();
  if (!value) throw new CliError('usage', 'Pipe the credential to stdin.');
  const session = await connection.as('operator').sessions.supplyCredentials(id, { credentials: { [name]: value } });
  output.result(session, [`Supplied ${name}. Session ${session.id} is `, statusView(session.status), '.']);
}
