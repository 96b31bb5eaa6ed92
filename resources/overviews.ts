// The reads that a screen needs: short rows over long lists, which cost the same however much there is.
import { z } from 'zod';
import type { EventData, EventType } from '../core/events/index.ts';
import { audience } from '../core/types/identity.ts';
import {
  deadLetter,
  escalation,
  evidence,
  pageOf,
  proposalDetail,
  proposalStatus,
  sessionSummary,
  undo,
} from '../core/types/resources.ts';
import { jsonObject } from '../values/json.ts';
import { positionQuery, sessionQuery } from './requests.ts';

export const OVERVIEW_LIMITS = {
  excerptChars: 240,
  evidenceChars: 100_000,
  /** The queue is counted, and can be read, this far. */
  queueItems: 100_000,
  sessionsPerSearch: 1000,
  sessionsInTrend: 1000,
  pointsInTrend: 30,
} as const;

export const installation = z.object({
  agents: z.array(z.string()),
  defaultAgent: z.string().nullable(),
  tools: z.array(z.string()).describe('Of every agent. Only an admin, who can switch them off, is told'),
  workflowsUrl: z.string().nullable().describe("In the Temporal UI. A session's id goes after it"),
});
export type Installation = z.infer<typeof installation>;

export const batchSummary = z.object({
  id: z.string(),
  sessionId: z.string(),
  tool: z.string(),
  status: proposalStatus.describe('The first of these that a row has: pending, approved, failed, executed, any other'),
  size: z.int().describe('How many rows it has'),
  counts: z.partialRecord(proposalStatus, z.int()).describe('Its rows, by status'),
  createdAt: z.string(),
});
export type BatchSummary = z.infer<typeof batchSummary>;

export const queueKind = z.enum(['proposal', 'dead_letter', 'escalation']);

export const queueQuery = positionQuery.extend({
  state: z.enum(['open', 'done']).default('open').describe('Open items come oldest first, the others newest first'),
  kind: queueKind.optional().describe("'proposal' takes in batches"),
  sessionId: z.string().min(1).max(200).optional(),
  for: z.literal('me').optional().describe('Leaves out what this key may not decide'),
  locate: z.string().min(1).max(200).optional().describe("An item's id, whose `place` is wanted"),
});
export type QueueQuery = z.input<typeof queueQuery>;

export const queueRow = z.object({
  id: z.string(),
  kind: z.enum([...queueKind.options, 'batch']),
  batch: batchSummary.optional().describe('With it, the particulars are those of its first row that waits'),
  sessionId: z.string(),
  status: z.string(),
  tool: z.string().nullable(),
  reason: z.string().nullable().describe('The code of why it needs a person'),
  undo: undo.shape.status.optional().describe("Of a proposal's latest undo"),
  outcomeUnknown: z.boolean().optional(),
  approvals: z
    .object({ by: z.array(z.string()), quorum: z.int() })
    .optional()
    .describe('If it has any so far'),
  excerpt: z.string(),
  subjectId: z.string().nullable(),
  actor: z.string().nullable().describe('Who decided, resolved or took it'),
  createdAt: z.string(),
  expiresAt: z.string().nullable(),
});
export type QueueRow = z.infer<typeof queueRow>;

export const queuePage = pageOf(queueRow).extend({
  total: z.int(),
  place: z.int().optional().describe('The offset of the item to `locate`, if it is in this list'),
});
export type QueuePage = z.infer<typeof queuePage>;

export const queueItem = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('proposal'),
    item: proposalDetail,
    barredBecause: z.string().nullable().describe('Why this key may not decide it'),
  }),
  z.object({
    kind: z.literal('dead_letter'),
    item: deadLetter,
    barredBecause: z.string().nullable().describe('Why this key may not resolve it'),
  }),
  z.object({ kind: z.literal('escalation'), item: escalation }),
  z.object({ kind: z.literal('batch'), item: batchSummary }),
]);
export type QueueItem = z.infer<typeof queueItem>;

export const sessionSearch = sessionQuery.extend({
  audience: audience.optional(),
  query: z
    .string()
    .trim()
    .min(1)
    .max(200)
    .optional()
    .describe(
      'Words and "quoted phrases". Each must be part of a message, a reply, a file\'s name, or the id of the session, its subject or its actor',
    ),
});
export type SessionSearch = z.input<typeof sessionSearch>;

export const foundSession = sessionSummary.extend({ opening: z.string().nullable().describe('Of its first message') });
export type FoundSession = z.infer<typeof foundSession>;

export const mark = z.object({
  seq: z.int(),
  type: z.string(),
  at: z.string(),
  source: z.string(),
  codes: jsonObject,
  excerpt: z.string().nullable(),
  costUsd: z.number().optional().describe("What it added to the session's cost. Not known once text has been erased"),
});

/** An event without its body, of which it has only an excerpt. */
export type Mark<Type extends EventType = EventType> = {
  [T in Type]: Omit<z.infer<typeof mark>, 'type' | 'codes'> & { type: T; codes: Partial<EventData<T>> };
}[Type];

export const tracedEvidence = evidence.extend({
  text: z.string(),
  truncated: z.boolean(),
  event: z.object({ at: z.string(), hash: z.string() }),
  askedBy: z.object({ actor: z.string(), label: z.string().nullable() }).nullable().describe("Its turn's message"),
  restsOn: z
    .array(z.object({ label: z.string(), because: z.string() }))
    .describe('Earlier evidence: what its tool requires, what it cited, and where each argument first occurred'),
});
export type TracedEvidence = z.infer<typeof tracedEvidence>;

export const trendQuery = z.strictObject({
  days: z.coerce.number<number>().int().min(1).max(3650).default(30),
  agent: sessionQuery.shape.agent,
});
export type TrendQuery = z.input<typeof trendQuery>;

export const trendPoint = z.object({
  from: z.string(),
  to: z.string(),
  tasks: z.int().describe('Turns. The figures below are means for one'),
  modelCalls: z.number(),
  toolCalls: z.number(),
  tokens: z.number(),
  costUsd: z.number(),
  unpricedCalls: z.number(),
  byProcedure: z.number().describe('The share in which a learned procedure ran'),
  answeredWell: z.number().describe('The share with a verified reply that is not rated down'),
});
export type TrendPoint = z.infer<typeof trendPoint>;

/** On connecting, and after notifications may have been lost, `all` says that anything may have changed. */
export interface ChangeFrame {
  type: 'changed';
  all: boolean;
  sessions: string[];
  /** Whether any of those sessions has something in the review queue. */
  queue: boolean;
}
