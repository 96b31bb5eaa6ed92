// A fork's log holds all that it takes over, so it replays and is exported without the session that it came from.
import { z } from 'zod';
import { by, call, event, id, reading, text } from '../../core/events/fields.ts';
import { attachment } from '../../core/types/attachments.ts';
import { amounts, caps } from '../../core/types/budget.ts';
import { primedActor } from '../../core/types/memory.ts';
import { statedFact } from '../../core/types/policy.ts';
import { earlierMessage, evidence } from '../../core/types/resources.ts';
import { part } from '../../core/types/transcript.ts';
import { masking } from '../../privacy/schema.ts';
import { jsonObject } from '../../values/json.ts';

const message = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), text, kind: z.enum(['memories', 'file', 'correction', 'tools']).optional() }),
  z.object({ role: z.literal('assistant'), origin: z.string(), parts: z.array(part) }),
  z.object({ role: z.literal('tool'), callId: id, name: z.string(), text, isError: z.boolean() }),
]);

const range = { start: z.int(), end: z.int() };

/** A message, with what `Masks` knows of it. */
const carriedMessage = z.object({
  message,
  written: message.optional(),
  page: z.object({ label: z.string(), ...range, at: z.int() }).optional(),
  quotes: z.literal(true).optional(),
});

const carriedEvidence = evidence.omit({ excerpt: true, seq: true }).extend({
  text,
  /** Without it, the model has seen all of `text`. */
  shown: z.array(text).optional(),
  isGuidance: z.boolean().optional(),
  marked: z.array(z.object({ kind: z.string(), ...range })).optional(),
});

/** `origin` is the session that made the call, and the call's id there. */
const madeCall = { origin: z.string(), tool: z.string(), args: jsonObject, raw: jsonObject.optional() };

/** An effect that the fork's transcript does not show. Without a `result`, it may or may not have happened. */
const effectElsewhere = z.object({
  ...madeCall,
  result: text.optional(),
  /** The arguments as the model is told of them. */
  shown: text,
});
export type EffectElsewhere = z.infer<typeof effectElsewhere>;

export const EVENTS = {
  'agent.forked': event(
    /** `family` is the first session of which this is a fork, however far removed. */
    { ...by, family: id },
    {
      messages: z.array(carriedMessage),
      /** What the model is told before the first message. */
      notes: z.array(text).optional(),
      /** Set if the first turn goes on with one that was under way: the index of its message. */
      resumes: z.int().optional(),
      conversation: z.array(earlierMessage.extend({ at: z.string() })),
      imported: z.array(earlierMessage.extend({ label: z.string().optional() })),
      evidence: z.array(carriedEvidence),
      labelsUsed: z.int(),
      /** The calls that succeeded, in order. */
      calls: z.array(z.object({ ...madeCall, label: z.string(), inTurn: z.boolean() })),
      elsewhere: z.array(effectElsewhere),
      /** The tools of `calls` and `elsewhere`, as the gate saw them. */
      tools: z.array(jsonObject),
      stages: z.array(z.enum(['retrieve', 'verify'])),
      statements: z.array(statedFact.extend({ label: z.string(), signature: text, statedAt: z.number().optional() })),
      conflicts: z.array(z.object({ id, entity: text, attribute: text, readings: z.array(reading) })),
      masking,
      primed: z.record(z.string(), text),
      forActor: primedActor.nullish(),
      files: z.array(attachment),
      directors: z.array(id),
      spentByTool: z.record(z.string(), amounts),
      /** Only a fork that replaces a session goes on with its budget. */
      budget: z.object({ spent: amounts, raised: caps }).optional(),
    },
    { isRequest: true },
  ),
  /** A call is answered with the result of an identical effect that has already happened. Its tool does not run. */
  'agent.effect_recalled': event({ ...call, origin: z.string() }),
};

type ForkEvents = typeof EVENTS;
export type Inheritance = z.infer<ForkEvents['agent.forked']['schema']>;

declare module '../../core/events/index.ts' {
  interface EventTable extends ForkEvents {}
}
