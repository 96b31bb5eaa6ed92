import { type ActivityOptions, ApplicationFailure, scheduleActivity, TemporalFailure } from '@temporalio/workflow';

/** Gives one call of an activity a workflow id, by which any of Bridle's workers can wait for it. */
export async function bridleActivity(type: string, args: unknown[], options: ActivityOptions): Promise<unknown> {
  try {
    return await scheduleActivity(type, args, options);
  } catch (error) {
    // Any other error, as of a result that cannot be decoded, would have Temporal retry this task for ever.
    throw error instanceof TemporalFailure ? error : ApplicationFailure.fromError(error, { nonRetryable: false });
  }
}
