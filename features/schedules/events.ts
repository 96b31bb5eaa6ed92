import { z } from 'zod';
import { event } from '../../core/events/fields.ts';
import { turnOutcome } from '../../core/types/codes.ts';

/** Why Bridle gave a run up. */
export const abandonment = z.enum(['not_started', 'timed_out', 'cancelled']);
export type Abandonment = z.infer<typeof abandonment>;

const failure = z.enum([...turnOutcome.exclude(['replied']).options, 'unverified', ...abandonment.options]);

/** The statuses in which a run goes no further until a person acts. Approvals are routine, and not among them. */
export const stall = z.enum(['needs_review', 'suspended']);

export const runOutcome = z.enum(['succeeded', ...failure.options]);
export type RunOutcome = z.infer<typeof runOutcome>;

const run = { schedule: z.string(), scheduledFor: z.string() };
/** A code that says more, such as the turn's `failure`. */
const cause = { cause: z.string().optional() };

export const EVENTS = {
  /** The session is a schedule's run. `workflowId` waits for its end. */
  'schedule.fired': event({ ...run, workflowId: z.string().optional() }),
  'schedule.run_abandoned': event({ reason: abandonment, ...cause }),
  /** The announcement. A run that is not over may yet succeed. */
  'schedule.run_failed': event(
    { ...run, reason: z.enum([...failure.options, ...stall.options]), ...cause, isOver: z.boolean() },
    {},
    { warning: 'A scheduled run has failed' },
  ),
  'schedule.run_ended': event({ ...run, outcome: runOutcome, ...cause }),
};
type ScheduleEvents = typeof EVENTS;

declare module '../../core/events/index.ts' {
  interface EventTable extends ScheduleEvents {}
}
