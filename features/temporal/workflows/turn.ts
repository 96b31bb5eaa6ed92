import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  condition,
  defineSignal,
  isCancellation,
  proxyActivities,
  setHandler,
} from '@temporalio/workflow';
import { type AgentResult, TURN_ENDED_SIGNAL, type TurnActivities, type TurnRequest } from '../contract.ts';

/** Each is a few queries and safe to repeat. They are retried without limit, as Bridle may be down for any time. */
const { startTurn, readTurn, abandonTurn } = proxyActivities<TurnActivities>({
  startToCloseTimeout: '1m',
  heartbeatTimeout: '10s',
  retry: { initialInterval: 200, maximumInterval: 10_000 },
  // Otherwise the turn could be started after it had been abandoned.
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
});

/** One turn for a caller. The signal has no authority: it only makes the workflow read the log. */
export async function bridleTurn(request: TurnRequest): Promise<AgentResult> {
  let mayHaveEnded = false;
  setHandler(defineSignal(TURN_ENDED_SIGNAL), () => {
    mayHaveEnded = true;
  });
  // A caller in another language can send anything, and it is for the activity to refuse that.
  const turn = { key: request?.key, sessionId: request?.sessionId };
  try {
    await startTurn(request);
    for (;;) {
      mayHaveEnded = false;
      const result = await readTurn(turn);
      if (result) return result;
      await condition(() => mayHaveEnded);
    }
  } catch (error) {
    if (isCancellation(error)) await CancellationScope.nonCancellable(() => abandonTurn(turn));
    throw error instanceof ActivityFailure && error.cause instanceof ApplicationFailure ? error.cause : error;
  }
}
