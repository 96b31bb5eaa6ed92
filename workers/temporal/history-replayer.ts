import { historyFromJSON } from '@temporalio/common/proto-utils';
import { Worker } from '@temporalio/worker';
import { SILENT } from '../../core/logger.ts';
import type { WorkflowRun } from '../../resources/bundle.ts';
import { BridleError } from '../../values/errors.ts';
import { messageOf } from '../../values/text.ts';
import { installTemporalRuntime } from '../logging.ts';
import { workflowBundle } from './worker.ts';

/** Gives each run to the SDK's replayer, which needs no server and runs no activity. */
export async function replayHistories(workflowId: string, runs: WorkflowRun[]) {
  // What the replayer would log is in its results.
  installTemporalRuntime(SILENT);
  const histories = runs.map(({ runId, history }) => {
    try {
      return { workflowId, history: historyFromJSON(history) };
    } catch (error) {
      throw new BridleError('invalid_request', `Run ${runId} is not a Temporal history: ${messageOf(error)}`);
    }
  });
  const results: { runId: string; error: string | null }[] = [];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle: workflowBundle() }, histories)) {
    results.push({ runId: runs[results.length]?.runId ?? '', error: error?.message ?? null });
  }
  return results;
}
