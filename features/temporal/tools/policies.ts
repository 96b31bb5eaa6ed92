// Temporal's own options, under its own names. They are checked here, as a wrong one would leave an execution stuck.
import type { Duration } from '@temporalio/common';
import { z } from 'zod';

const WITH_UNIT = /^\d*\.?\d+ ?(ms|(msec|millisecond|sec|second|min|minute|hr|hour|day|week|yr|year)s?|[smhdwy])$/i;

const duration = z
  .custom<Duration>(
    (value) => (typeof value === 'string' ? WITH_UNIT.test(value) && Number.parseFloat(value) > 0 : isPositive(value)),
    "expected a positive number of milliseconds, or a duration such as '30s' or '5 minutes'",
  )
  .optional();

const isPositive = (value: unknown) => typeof value === 'number' && Number.isFinite(value) && value > 0;

const retry = z
  .strictObject({
    initialInterval: duration,
    maximumInterval: duration,
    backoffCoefficient: z.number().min(1).optional(),
    maximumAttempts: z
      .union([z.int().min(1), z.literal(Number.POSITIVE_INFINITY).transform(() => undefined)])
      .optional(),
    nonRetryableErrorTypes: z.array(z.string()).optional(),
  })
  .optional();

export const activityPolicy = z.strictObject({
  startToCloseTimeout: duration,
  scheduleToCloseTimeout: duration,
  scheduleToStartTimeout: duration,
  heartbeatTimeout: duration,
  retry,
});

export const workflowPolicy = z.strictObject({
  workflowExecutionTimeout: duration,
  workflowRunTimeout: duration,
  workflowTaskTimeout: duration,
  retry,
});
