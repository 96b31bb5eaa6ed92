import type { Replay } from '../../client/index.ts';
import type { ReplayQuery } from '../../core/replays.ts';
import { EXIT, type ExitCode } from '../failure.ts';
import type { Remote } from '../program.ts';
import { listView } from '../views/list.ts';
import { replayTable, replayView } from '../views/replay.ts';

export async function replay(remote: Remote, id: string, { mode }: Pick<Replay, 'mode'>): Promise<ExitCode> {
  const result = await remote.connection.as('auditor').sessions.replay(id, mode);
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
