import type { Replay } from '../../client/index.ts';
import { EXIT, type ExitCode } from '../failure.ts';
import type { Remote } from '../program.ts';
import { replayView } from '../views/replay.ts';

export async function replay(remote: Remote, id: string, { mode }: Pick<Replay, 'mode'>): Promise<ExitCode> {
  const result = await remote.connection.as('auditor').sessions.replay(id, mode);
  remote.output.result(result, replayView(result));
  return result.verdict === 'diverged' ? EXIT.failed : EXIT.ok;
}
