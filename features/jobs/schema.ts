// Jobs as the API takes and shows them.
import { z } from 'zod';
import { caps, shortfall } from '../../core/types/budget.ts';
import { turnOutcome } from '../../core/types/codes.ts';
import { newSession, positionQuery, sessionQuery } from '../../resources/requests.ts';
import { json, jsonObject } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';

export const DEFAULT_CONCURRENCY = 4;

const name = z.string().min(1).max(200);
const budget = caps.pick({ usd: true, tokens: true });

export const jobChange = z.strictObject({
  concurrency: z
    .int()
    .min(1)
    .max(LIMITS.jobConcurrency)
    .optional()
    .describe(`No row starts while this many are at work. Default ${DEFAULT_CONCURRENCY}`),
  budget: budget
    .optional()
    .describe('Caps for all rows together, with what is already spent. One that is left out stays'),
});
export type JobChange = z.infer<typeof jobChange>;

/** What every row's session has in common. */
const shared = newSession.pick({
  agent: true,
  audience: true,
  metadata: true,
  timeZone: true,
  context: true,
  output: true,
});
export type Shared = z.infer<typeof shared>;

export const newJob = z.strictObject({
  name: name.describe(
    'Unique in the tenant. The same request again resumes its job, and other work under its name is refused',
  ),
  input: newSession.shape.input
    .unwrap()
    .describe('The message. {{column}} stands for a cell. With no such mark, the row follows it as JSON'),
  rows: z.array(jsonObject).min(1).max(LIMITS.jobRows, `a job may have at most ${LIMITS.jobRows} rows`),
  subjectColumn: name.optional().describe("The column that has the id of each row's subject"),
  ...shared.shape,
  ...jobChange.shape,
  retry: z
    .enum(['without_effects', 'all'])
    .optional()
    .describe("Runs the job's failed and cancelled rows again, each in a new session. 'all' can repeat an effect"),
});
export type NewJob = z.infer<typeof newJob>;

export const rowState = z.enum(['pending', 'running', 'waiting', 'paused', 'done', 'failed', 'cancelled']);
export type RowState = z.infer<typeof rowState>;

export const job = z.object({
  id: z.string(),
  name: z.string(),
  agent: z.string(),
  createdBy: z.string(),
  status: z
    .enum(['running', 'waiting', 'paused', 'finished', 'cancelled'])
    .describe("It is 'waiting' when only rows that wait are left, and 'paused' when a cap lets no row go on"),
  rows: z.int(),
  counts: z.record(rowState, z.int()),
  concurrency: z.int(),
  budget,
  spent: z
    .object({ usd: z.number().nullable().describe('Null if a model has no known price'), tokens: z.number() })
    .describe('By all rows, with their children and earlier attempts'),
  exhausted: shortfall.nullable().describe("The cap that has paused rows: the job's own ('pool'), or the tenant's"),
  createdAt: z.string(),
  finishedAt: z.string().nullable(),
});
export type Job = z.infer<typeof job>;

export const jobResult = z.object({
  row: z.int().describe('Counts from 1'),
  state: rowState.describe("Only a verified reply is 'done'"),
  outcome: z
    .enum([...turnOutcome.options, 'unverified', 'not_started', 'erased'])
    .nullable()
    .describe('Null until the row has ended'),
  reason: z.string().nullable().describe('A code for why it failed, or for what it waits for'),
  attempt: z.int(),
  sessionId: z.string().nullable(),
  reply: z.string().nullable().describe("Null too once the session's text is erased"),
  output: json.optional(),
  effects: z.array(z.string()).describe('The tools with an effect that it has started, whatever came of them'),
  costUsd: z.number().nullable().describe('Of this attempt. Null if a model has no known price'),
  tokens: z.int(),
});
export type JobResult = z.infer<typeof jobResult>;

export const jobQuery = sessionQuery.pick({ limit: true, cursor: true });
export const resultQuery = positionQuery.extend({ state: rowState.optional() });
