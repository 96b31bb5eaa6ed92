import { z } from 'zod';
import { argumentCheck, event, id, text } from '../../core/events/fields.ts';
import { place } from '../../privacy/schema.ts';

export const EVENTS = {
  /**
   * The script was given the answers up to `seen`, ran with its clock at `now`, and made `calls`. With `detail`, it has
   * been ended, and only waits for its open calls.
   */
  'agent.script_advanced': event(
    { callId: id, seen: z.int(), now: z.string(), hasMore: z.boolean(), durationMs: z.int() },
    { calls: z.array(z.object({ name: text, arguments: text, check: argumentCheck })), detail: text.optional() },
  ),
  /** Its `agent.tool_returned` follows. `places` are the private values in that, and `note` is told to the model beside it. */
  'agent.script_ended': event(
    { callId: id, calls: z.int() },
    {
      places: z.array(place).optional(),
      note: text.optional(),
      /** What it gave, if figures were withheld from that. */
      result: text.optional(),
    },
  ),
};
type ScriptEvents = typeof EVENTS;

declare module '../../core/events/index.ts' {
  interface EventTable extends ScriptEvents {}
}
