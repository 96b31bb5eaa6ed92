// How a workflow waits for a session, with no polling.
import { type ActivityOptions, condition, defineSignal, setHandler } from '@temporalio/workflow';
import { TURN_ENDED_SIGNAL } from '../contract.ts';

/** For activities that are a few queries and safe to repeat. They are retried without limit, as Bridle may be down for any time. */
export const UNTIL_DONE: ActivityOptions = {
  startToCloseTimeout: '1m',
  heartbeatTimeout: '10s',
  retry: { initialInterval: 200, maximumInterval: 10_000 },
  // Otherwise a turn could be started after it had been abandoned.
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
};

/** Reads now and after each signal, until there is a result. The signal has no authority: it only prompts a read. */
export async function untilEnded<Result>(read: () => Promise<Result | null>): Promise<Result> {
  let mayHaveEnded = false;
  setHandler(defineSignal(TURN_ENDED_SIGNAL), () => {
    mayHaveEnded = true;
  });
  for (;;) {
    mayHaveEnded = false;
    const result = await read();
    if (result) return result;
    await condition(() => mayHaveEnded);
  }
}
