import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
} from '@temporalio/workflow';
import type { AgentResult, TurnActivities, TurnRequest } from '../contract.ts';
import { UNTIL_DONE, untilEnded } from './waiting.ts';

const { startTurn, readTurn, abandonTurn } = proxyActivities<TurnActivities>(UNTIL_DONE);

/** One turn for a caller. */
export async function bridleTurn(request: TurnRequest): Promise<AgentResult> {
  // A caller in another language can send anything, and it is for the activity to refuse that.
  const turn = { key: request?.key, sessionId: request?.sessionId };
  try {
    await startTurn(request);
    return await untilEnded(() => readTurn(turn));
  } catch (error) {
    if (isCancellation(error)) await CancellationScope.nonCancellable(() => abandonTurn(turn));
    throw error instanceof ActivityFailure && error.cause instanceof ApplicationFailure ? error.cause : error;
  }
}
