import { z } from 'zod';
import { event, replyChecks, text, turn } from '../../core/events/fields.ts';
import { json, jsonObject } from '../../values/json.ts';

/** Why a run of a guest gave no reply. Only `crashed` and `interrupted` are ever tried again without a person. */
export const guestFailure = z.enum([
  'crashed',
  'interrupted',
  'timeout',
  'iteration_limit',
  'unusable',
  'model_unavailable',
  'model_refused',
]);

/** `run` is the `seq` of its `agent.guest_started`. */
const guestRun = { ...turn, run: z.int(), durationMs: z.int() };

export const GUEST_EVENTS = {
  /** Committed before the guest runs. Its tokens name this event, and hold until the run ends. */
  'agent.guest_started': event({ ...turn, runtime: z.string() }),
  /**
   * A request to the Model Proxy: the first `kept` items of the one before it, and then `items`. An item is the JSON of
   * a list of tools or of a message, numbered in the order in which the session `added` it.
   */
  'agent.guest_prompted': event(
    { ...turn, kept: z.int(), items: z.array(z.int()) },
    { added: z.array(text), settings: jsonObject },
  ),
  'agent.guest_responded': event(guestRun, { text, snapshot: json, ...replyChecks }),
  'agent.guest_failed': event({ ...guestRun, code: guestFailure }, { detail: text }),
  'agent.guest_retried': event(turn),
};
type GuestEvents = typeof GUEST_EVENTS;

declare module '../../core/events/index.ts' {
  interface EventTable extends GuestEvents {}
}
