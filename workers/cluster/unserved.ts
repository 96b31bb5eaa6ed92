import { LRUCache } from 'lru-cache';
import type { SessionAudience } from '../../core/types/identity.ts';
import type { Runtime } from '../runtime.ts';
import { taskQueueOf } from '../temporal/dispatcher.ts';

const LOOK_AGAIN_MS = 60_000;
const DEADLINE_MS = 5000;
const TASK_QUEUE_TYPE_WORKFLOW = 1;

/** Gives a function to call with each audience in use. It warns, in the background, if no worker polls for it. */
export function watchForUnserved({ services: { store, logger }, temporal: { connection, namespace } }: Runtime) {
  const looked = new LRUCache<SessionAudience, true>({ max: 10, ttl: LOOK_AGAIN_MS });

  async function look(audience: SessionAudience): Promise<void> {
    looked.set(audience, true);
    const taskQueue = { name: taskQueueOf(store, audience) };
    const { pollers } = await connection.withDeadline(Date.now() + DEADLINE_MS, () =>
      connection.workflowService.describeTaskQueue({ namespace, taskQueue, taskQueueType: TASK_QUEUE_TYPE_WORKFLOW }),
    );
    if (pollers.length === 0) logger.warn({ audience }, 'No worker serves this audience, so its work waits');
  }

  return async (audience: SessionAudience): Promise<void> => {
    // Retention and consolidation run on the operator's queue, whoever the sessions are for.
    for (const each of [audience, 'operator'] as const) {
      // The dispatcher reports a Temporal that does not answer.
      if (!looked.has(each)) look(each).catch(() => {});
    }
  };
}
