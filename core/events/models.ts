import { z } from 'zod';
import { bypassReason, masking } from '../../privacy/schema.ts';
import { jsonObject } from '../../values/json.ts';
import { amounts, caps, capUse, shortfall } from '../types/budget.ts';
import { deadLetterReason, modelPurpose, modelTier } from '../types/codes.ts';
import { modelErrorCode } from '../types/model.ts';
import { part } from '../types/transcript.ts';

import {
  argumentCheck,
  by,
  destination,
  event,
  id,
  keyed,
  modelAnswer,
  modelCall,
  modelRoute,
  replyChecks,
  text,
  turn,
  unrestored,
} from './fields.ts';

export const MODEL_EVENTS = {
  /** Committed before anything is sent, so that an attempt which is cut short is still charged and can be audited. */
  'agent.model_requested': event(
    {
      ...modelRoute,
      /** The origin of its `baseUrl`, if the config gives one. */
      endpoint: z.string().optional(),
      day: z.string(),
      reserved: amounts,
      /** Its model has a price, so what it is charged is a cost. Release 0.1.0 did not record this. */
      priced: z.literal(true).optional(),
      /** Set if a budget leaves less room than the model's own limit. */
      maxOutputTokens: z.int().optional(),
      /** The reply must be a call, if the provider can be told so. */
      mustCall: z.literal(true).optional(),
      /** A digest of the text that the request was made for. Release 0.1.0 recorded none. */
      textDigest: z.string().optional(),
      /** Absent if the request is masked. */
      bypass: bypassReason.optional(),
      /** Set if an external loop's request is sent as it came, with only these members changed. */
      relayed: jsonObject.optional(),
    },
    { masking: masking.optional() },
  ),
  'agent.model_responded': event(
    { ...modelCall, ...modelAnswer },
    {
      parts: z.array(part),
      /** The text or arguments of each part before its placeholders were restored. */
      written: z.array(text).optional(),
      /** What the model wrote, if `parts` are calls that were read from its text. */
      asText: text.optional(),
      unrestored,
      /** One per call in `parts`. */
      checks: z.array(argumentCheck),
      /**
       * The schemas' verdicts, by `callSignature`, on the required look-ups that the harness could make for the calls.
       */
      lookUps: z.record(z.string(), argumentCheck).optional(),
      ...replyChecks,
    },
  ),
  'agent.model_failed': event(
    // A reply that came and could not be used has its version and usage.
    {
      ...modelCall,
      ...z.object(modelAnswer).omit({ stop: true }).partial().shape,
      code: modelErrorCode,
      retryAfterMs: z.int().nullable(),
      /** No request was made, as other sessions have found the model down. */
      notSent: z.literal(true).optional(),
      /** The provider's content filter refused the request. */
      filtered: z.literal(true).optional(),
    },
    { detail: text, unrestored },
  ),
  /** The first `cut` messages of the transcript give way to the summary. */
  'agent.context_compacted': event(
    { ...modelCall, ...modelAnswer, cut: z.int() },
    { summary: text, written: text.optional() },
  ),
  'agent.model_switched': event({ from: z.string(), to: z.string() }),
  /** For the rest of the turn, the tier's calls go to the next model of its list. */
  'agent.model_fell_back': event({
    tier: modelTier,
    from: z.string(),
    to: z.string(),
    cause: z.enum([...modelErrorCode.options, 'federal_mode']),
  }),
  /** No model of the tier answers. The turn waits for one, and at `until` gives up. */
  'agent.model_waiting': event({
    ...turn,
    tier: modelTier,
    model: z.string(),
    cause: modelErrorCode,
    until: z.string(),
  }),
  /** The turn tries again, with the model at index `choice` of the tier's list. */
  'agent.model_resumed': event({ ...turn, choice: z.int() }),
  /** The turn leaves the transcript, as a provider would go on refusing it. `effects` names the tools that had run. */
  'agent.turn.withdrawn': event({ ...turn, effects: z.array(z.string()) }),
  'agent.federal_mode_routing_refused': event({ ...turn, tier: modelPurpose, ...destination }),
  /** Once for each model and reason in a session. */
  'agent.anonymization_bypassed': event({ ...destination, reason: bypassReason }),
  'agent.anonymization_unmapped_placeholder': event({}, { placeholders: z.array(text) }),
  'agent.budget_alert': event({ ...capUse.shape, day: z.string() }),
  'agent.budget_exhausted': event(shortfall.shape),
  'agent.budget_raised': event({ ...by, caps }, { reason: text.optional(), ...keyed }),
  'agent.model_dead_lettered': event({ deadLetterId: id, reason: deadLetterReason }, { detail: text }),
};
