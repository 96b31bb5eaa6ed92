import { z } from 'zod';
import { mark } from '../../privacy/schema.ts';
import { json, jsonObject } from '../../values/json.ts';
import { awaited, cutShort, deadLetterReason, refusalCode, resolution } from '../types/codes.ts';
import { lesson } from '../types/lessons.ts';
import { statedFact } from '../types/policy.ts';

import { argumentCheck, call, event, id, keyed, reviewer, text, toolArgs, turn } from './fields.ts';

export const TOOL_EVENTS = {
  'agent.sequence_violation_repeated': event({ count: z.int() }),
  'agent.tool_refused': event(
    {
      callId: id,
      code: refusalCode,
      predecessor: z.string().optional(),
      /** The harness makes the missing look-ups in the same round, so the refusal does not count against the model. */
      mended: z.literal(true).optional(),
      /** The refusal leaves work undone, so the turn cannot end as `replied`. */
      cutShort: cutShort.optional(),
    },
    { name: text, detail: text },
  ),
  /** The model step made these calls first, instead of calling the model: look-ups, or a step of the memory `procedure`. */
  'agent.leads_followed': event(
    { ...turn, procedure: id.optional() },
    { calls: z.array(z.object({ name: text, arguments: text, check: argumentCheck })) },
  ),
  /** The model picked one of the procedures that it was shown. */
  'agent.procedure_chosen': event({ callId: id, name: z.string() }, { values: jsonObject }),
  /** The procedure that the harness had picked found nothing, so the turn is primed again. */
  'agent.procedure_missed': event({ ...turn, procedure: id }),
  /** The harness makes a look-up: a lead, or one that the call `requiredBy` lacks. It passes the gate like any other. */
  'agent.call_added': event({ requiredBy: id.optional(), name: z.string() }, { arguments: text }),
  'agent.tool_called': event({ ...call, label: z.string(), builtIn: z.literal(true).optional() }, toolArgs),
  /** The call's look-ups were repeated, because other sessions had started effects (`started`) on the same record. */
  'agent.look_ups_refreshed': event({ callId: id, started: z.int() }, { results: z.record(z.string(), text) }),
  /** The intent to run an effect. Only the attempt that commits it may run a tool that is not idempotent. */
  'agent.effect_started': event(call, {
    snapshot: json.optional(),
    /** The keys of records that the current configuration names, and the call's own did not. */
    records: z.array(z.string()).optional(),
  }),
  'agent.tool_failed': event(
    {
      ...call,
      code: z.enum(['transport', 'timeout', 'interrupted', 'crashed', 'error', 'credential']),
      /** The credential that was rejected. */
      credential: z.string().optional(),
      outcomeUnknown: z.boolean(),
      /** The tool was idempotent when the call was made, and is no more. */
      notIdempotent: z.literal(true).optional(),
    },
    { detail: text },
  ),
  'agent.tool_returned': event(
    {
      ...call,
      ok: z.boolean(),
      source: z.enum(['tool', 'reconcile', 'harness', 'person', 'client']),
      /** A precondition or a last check refused the call, and the tool did not run. */
      refused: z.literal(true).optional(),
      /** An idempotent effect failed in a way that does not show that nothing happened. */
      unexplained: z.literal(true).optional(),
      durationMs: z.int(),
    },
    {
      text,
      facts: z.array(statedFact).optional(),
      lessons: z.array(lesson).optional(),
      marks: z.array(mark).optional(),
      ...keyed,
    },
  ),
  /** The call waits for its result from the user's client, the credentials in `names`, a time or an event. */
  'agent.call_paused': event({ ...call, awaits: awaited, names: z.array(z.string()).optional(), until: z.string() }),
  /** An attempt finished after its call was settled. `unaccounted` means that the settlement missed its effect. */
  'agent.tool_returned_late': event({ ...call, ok: z.boolean(), unaccounted: z.literal(true).optional() }, { text }),
  /** Without a reason, its turn was stopped. */
  'agent.tool_cancelled': event({ ...call, reason: z.literal('effect_in_review').optional() }),
  'agent.tool_dead_lettered': event({ ...call, deadLetterId: id, reason: deadLetterReason }, { detail: text }),
  /** A reviewer asks for a retry, and does not yet complete the quorum. */
  'agent.retry_endorsed': event({ deadLetterId: id, ...reviewer }, { reason: text.optional(), ...keyed }),
  'agent.dead_letter_resolved': event(
    { deadLetterId: id, action: resolution, ...reviewer },
    { result: text.optional(), reason: text.optional(), ...keyed },
  ),
};
