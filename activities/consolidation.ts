import { Context } from '@temporalio/activity';
import { errorFields } from '../core/logger.ts';
import type { Consolidation } from '../core/memory.ts';
import { failure } from './index.ts';
import type { Services } from './step.ts';

const HEARTBEAT_MS = 10_000;

export function consolidationActivities({ memory, logger }: Services, stopping: AbortSignal) {
  return {
    async consolidate(): Promise<Consolidation> {
      const context = Context.current();
      const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      try {
        return await memory.consolidate({ signal: AbortSignal.any([context.cancellationSignal, stopping]) });
      } catch (error) {
        if (!stopping.aborted) logger.error(errorFields(error), 'Could not consolidate memory');
        throw failure('internal');
      } finally {
        clearInterval(heartbeat);
      }
    },
  };
}
