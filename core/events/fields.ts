// What the definitions of events are made of.
import { z } from 'zod';
import { json, jsonObject } from '../../values/json.ts';
import { amounts, caps } from '../types/budget.ts';
import { modelPurpose, routeReason } from '../types/codes.ts';
import { keyRole } from '../types/identity.ts';
import { sampling, stopReason, tokenUsage } from '../types/model.ts';
import { statedFact } from '../types/policy.ts';

export interface EventDefinition {
  schema: z.ZodObject;
  bodyFields: ReadonlySet<string>;
  /** An event of this type that has a `turnId` is a message, and queues that turn. */
  isMessage?: true;
  /** The event makes no step due and ends none, so the workflow need not wake for it. */
  isQuiet?: true;
  /** It is somebody's request, which a tool replay makes again as it is. */
  isRequest?: true;
  /** The process that commits the event logs this, with the event's codes. */
  warning?: string;
}

/**
 * `codes` are hashed into the chain as they are, and may reach logs and Temporal's history. `body` holds whatever a
 * person, a model or a tool wrote: it is stored apart, and the chain holds only a salted commitment to it.
 */
export function event<Codes extends z.ZodRawShape, Body extends z.ZodRawShape = Record<never, never>>(
  codes: Codes,
  body: Body = {} as Body,
  traits: Omit<EventDefinition, 'schema' | 'bodyFields'> = {},
) {
  return { schema: z.object({ ...codes, ...body } as Codes & Body), bodyFields: new Set(Object.keys(body)), ...traits };
}

export const id = z.string();
export const text = z.string();
export const turn = { turnId: id };
export const call = { callId: id, tool: z.string() };
export const proposal = { proposalId: id, tool: z.string() };
export const by = { actor: id };

/** Lets a repeated `Idempotency-Key` find the event that the first request wrote. */
export const keyed = { request: z.object({ key: z.string(), digest: z.string() }).optional() };

/** The W3C trace context that a turn's spans join. Absent while tracing is off. */
export const traced = { traceparent: z.string().optional() };

/** `args` is the input as the tool's schema parsed it. If JSON cannot hold that, `raw` is kept to parse again. */
export const toolArgs = { args: jsonObject, raw: jsonObject.optional() };

/** What the tool's own schema, which is the user's code, said of one call. Null if the call never got that far. */
export const argumentCheck = z.union([z.object(toolArgs), z.object({ problem: text }), z.null()]);
export type ArgumentCheck = z.infer<typeof argumentCheck>;

export const modelAnswer = {
  version: z.string().nullable(),
  stop: stopReason,
  usage: tokenUsage.nullable(),
  costUsd: z.number().nullable(),
};

export const destination = { provider: z.string(), model: z.string() };
export const modelRoute = {
  ...turn,
  tier: modelPurpose,
  route: routeReason,
  ...destination,
  promptVersion: z.string(),
};

export const modelCall = {
  ...modelRoute,
  sampling,
  durationMs: z.int(),
  /** What the attempt counts for in budgets. Without it, its reservation is settled in full. */
  charged: amounts.pick({ usd: true, tokens: true }).optional(),
};

/** The parts of a reply whose placeholders could not be restored. An empty `madeUp` means a value unsafe in SQL. */
export const unrestored = z.array(z.object({ part: z.int(), madeUp: z.array(text) })).optional();

/** What the user's own code said of a final reply. */
export const replyChecks = {
  /** The verdict of the agent's `output` schema. */
  output: z.union([z.object({ value: json }), z.object({ problem: text })]).optional(),
  /** Why an output guardrail refused it. */
  blocked: text.optional(),
};

export const reading = z.object({ label: z.string(), value: statedFact.shape.value });

/** A reviewer's role and expertise at the time, which the routing rules judge. A rule that decides has none. */
export const reviewer = { ...by, role: keyRole.optional(), expertise: z.array(z.string()).optional() };
/** `via` is the integration that passed the actor's decision on. */
export const decider = { ...proposal, ...reviewer, via: id.optional() };
export const decided = { digest: z.string(), reason: text.optional(), ...keyed };

/** Proposals of related sessions, by `contestKey`. */
export const contested = z.record(z.string(), id).optional();

/** What a child session's identity adds to its parent's. */
export const lineage = z.object({
  callId: z.string(),
  depth: z.int(),
  tools: z.array(z.string()),
  share: caps,
  /** The actors who directed the parent. They may not approve what the child proposes. */
  directors: z.array(z.string()),
  /** The session at the top, whose credentials the child uses. */
  root: id.optional(),
});

/** What a message brings for its own turn. */
export const forTurn = { context: jsonObject.optional(), outputSchema: jsonObject.optional() };

export const childReport = {
  callId: z.string(),
  spent: amounts,
  costUsd: z.number().optional(),
  unpricedCalls: z.int().optional(),
  grounded: z.boolean(),
  /** The tools with an effect that it ran. */
  effects: z.array(z.string()).optional(),
  directors: z.array(z.string()),
};
