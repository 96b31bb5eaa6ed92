import type { Client } from '@temporalio/client';
import { inBackground } from '../../activities/background.ts';
import type { Services } from '../../activities/step.ts';
import { archiveHistories } from '../../audit/archive.ts';
import { enforceRetention } from '../../audit/erasure.ts';
import type { Settings } from '../../config/settings.ts';
import { sessionAudience } from '../../core/types/identity.ts';
import type { Upkeep, UpkeepRound } from '../../resources/erasure.ts';
import { taskQueueOf } from './dispatcher.ts';

/** A run can take a while to show in Temporal's lists, and clocks differ. */
const OVERLAP_MS = 30 * 60_000;

export function createUpkeep(services: Services, temporal: Client, { audiences }: Settings): Upkeep {
  const taskQueues = sessionAudience.options.map((audience) => taskQueueOf(services.store, audience));
  return async (asked) => {
    await services.credentials.sweep();
    const expired = await enforceRetention(services, (audience) => audiences[audience].retention, asked);
    return { archived: await archiveHistories(services.store, temporal, { ...asked, taskQueues }), expired };
  };
}

export function upkeepActivities(upkeep: Upkeep, { logger }: Services, stopping: AbortSignal) {
  return {
    keepUpAudit: (last?: UpkeepRound): Promise<UpkeepRound> =>
      inBackground(logger, stopping, 'Could not archive histories and enforce retention', async (signal) => {
        const began = Date.now();
        const closedAfter = last ? new Date(last.began - OVERLAP_MS).toISOString() : undefined;
        return { ...(await upkeep({ closedAfter, signal })), began };
      }),
  };
}
