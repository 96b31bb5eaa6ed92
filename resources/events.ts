import { z } from 'zod';
import type { EventDefinition } from '../core/events/fields.ts';
import type { SessionEvent } from '../core/events/index.ts';

const envelope = {
  seq: z.int(),
  at: z.string(),
  source: z.string(),
  hash: z.string(),
  rules: z.string().optional().describe('The hash of the rules that wrote the log from here on'),
  signature: z.string().optional(),
};

/** Any event of these, as the API returns it. */
export function sessionEventOf(events: Record<string, EventDefinition>): z.ZodType<SessionEvent, SessionEvent> {
  const erased = z.object({
    type: z.enum(Object.keys(events)),
    data: z.record(z.string(), z.unknown()),
    ...envelope,
    erased: z.literal(true).describe('Its body is gone, so data has only the codes'),
  });
  const whole = Object.entries(events).map(([type, { schema: data }]) =>
    z.object({ type: z.literal(type), data, ...envelope }),
  );
  return z.union([erased, ...whole]) as unknown as z.ZodType<SessionEvent, SessionEvent>;
}
