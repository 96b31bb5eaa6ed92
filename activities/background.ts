import { Context } from '@temporalio/activity';
import { errorFields, type Logger } from '../core/logger.ts';
import { failure } from './index.ts';

const HEARTBEAT_MS = 10_000;

/** Runs the work of a schedule as an activity: with heartbeats, until the worker stops, and failing with only a code. */
export async function inBackground<Result>(
  logger: Logger,
  stopping: AbortSignal,
  complaint: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const context = Context.current();
  const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  try {
    return await work(AbortSignal.any([context.cancellationSignal, stopping]));
  } catch (error) {
    if (!stopping.aborted) logger.error(errorFields(error), complaint);
    throw failure('internal');
  } finally {
    clearInterval(heartbeat);
  }
}
