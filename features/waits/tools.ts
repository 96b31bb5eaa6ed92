// `sleep` and `wait_for_event`. In a session `step.ts` answers them. `run` serves a sandbox, where no time passes.
import { z } from 'zod';
import type { Tool, ToolSpec } from '../../core/types/tool.ts';
import { tool } from '../../tools/tool.ts';
import type { WaitPolicy } from './options.ts';
import { eventName } from './schema.ts';
import { readWhen, WHEN_FORMS } from './when.ts';

const when = z.string().max(100).refine(readWhen, `expected ${WHEN_FORMS}`);

/** Waiting looks nothing up, so it passes no stage. */
const pausing = (made: Tool, pauses: ToolSpec['pauses']): Tool => ({
  ...made,
  spec: { ...made.spec, stage: null, pauses },
});

export function waitTools({ events }: Pick<WaitPolicy, 'events'>): Tool[] {
  const sleep = tool({
    name: 'sleep',
    tier: 'read',
    description: 'Pause, and go on later. Use it between checks on work that is not finished. A new message wakes you.',
    input: z.object({ when: when.describe(`When to wake: ${WHEN_FORMS}`) }),
    run: () => ({ outcome: 'slept' }),
  });
  if (events?.length === 0) return [pausing(sleep, 'time')];
  const waitForEvent = tool({
    name: 'wait_for_event',
    tier: 'read',
    description:
      'Pause until another system raises an event, and get its payload. The outcome is "event", "timed_out" or, if a new message wakes you, "woken_early".',
    input: z.object({
      name: events ? z.enum(events) : eventName,
      key: z
        .preprocess((given) => (typeof given === 'number' ? String(given) : given), z.string().trim().max(200))
        .optional()
        .describe('The id of what it must be about, such as an order. Leave it out to take any'),
      deadline: when.optional().describe(`When to give up: ${WHEN_FORMS}. Default "1d"`),
    }),
    run: () => ({ outcome: 'timed_out' }),
  });
  return [pausing(sleep, 'time'), pausing(waitForEvent, 'event')];
}
