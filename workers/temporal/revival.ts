// A workflow that is terminated, or lost with its server, cannot say so. This finds the sessions that wait for one.
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { errorFields, type Logger } from '../../core/logger.ts';
import type { Store } from '../../store/index.ts';

const SWEEP_MS = 10_000;
/** A running session that has committed nothing for this long is looked up in Temporal. */
export const QUIET_MS = 30_000;
/** Under overload many sessions are quiet, so look-ups are capped to spare Temporal. */
const LOOK_UPS_A_SWEEP = 100;

export function startRevival({ outbox }: Store, temporal: Client, logger: Logger): { stop(): void } {
  let cursor = '';
  let stopped = false;
  let timer: NodeJS.Timeout | undefined;

  const isRunning = (id: string) =>
    temporal.workflow
      .getHandle(id)
      .describe()
      .then(
        ({ status }) => status.name === 'RUNNING' || status.name === 'PAUSED',
        (error) => (error instanceof WorkflowNotFoundError ? false : Promise.reject(error)),
      );

  async function sweep(): Promise<void> {
    const quiet = await outbox.forQuietSessions(new Date(Date.now() - QUIET_MS), cursor, LOOK_UPS_A_SWEEP);
    cursor = quiet[LOOK_UPS_A_SWEEP - 1]?.session.id ?? '';
    for (const delivery of quiet) {
      if (stopped || (await isRunning(delivery.session.id))) continue;
      logger.warn({ session: delivery.session.id }, 'A running session has no workflow, so it gets a new one');
      await outbox.add(delivery);
    }
  }

  async function sweepAndWait(): Promise<void> {
    await sweep().catch((error) => stopped || logger.warn(errorFields(error), 'Could not look for lost workflows'));
    if (!stopped) timer = setTimeout(sweepAndWait, SWEEP_MS);
  }
  void sweepAndWait();

  return {
    stop() {
      stopped = true;
      clearTimeout(timer);
    },
  };
}
