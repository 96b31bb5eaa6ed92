import type { Replay } from '../../client/index.ts';
import type { ReplayQuery } from '../../resources/replays.ts';
import { CliError, EXIT, type ExitCode } from '../failure.ts';
import type { Remote } from '../program.ts';
import { listView } from '../views/list.ts';
import { replayTable, replayView } from '../views/replay.ts';

export async function replay(
  remote: Remote,
  id: string,
  { mode, model }: Pick<Replay, 'mode'> & { model?: string },
): Promise<ExitCode> {
  if (model && mode !== 'tool_replay') throw new CliError('usage', `--model: ${mode} calls no model.`);
  const { sessions } = remote.connection.as('auditor');
  const result = await (model ? sessions.replayWith(id, model) : sessions.replay(id, mode));
  remote.output.result(result, replayView(result));
  return result.verdict === 'diverged' ? EXIT.failed : EXIT.ok;
}

export async function list({ output, connection }: Remote, { session, ...query }: ReplayQuery & { session?: string }) {
  const page = await connection.as('auditor').replays.list({ ...query, sessionId: session });
  output.result(page, listView(page, 'replays', replayTable));
}

export async function show({ output, connection }: Remote, id: string): Promise<void> {
  const run = await connection.as('auditor').replays.get(id);
  output.result(run, replayView(run));
}
