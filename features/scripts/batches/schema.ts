// What the API takes and returns for batches.
import { z } from 'zod';
import { proposal } from '../../../core/types/resources.ts';
import { batchSummary } from '../../../resources/overviews.ts';
import { decidedFor, positionQuery } from '../../../resources/requests.ts';
import { LIMITS } from '../../../values/limits.ts';

const name = z.string().min(1).max(200);

const flag = z.object({
  kind: z.enum(['outlier', 'duplicate', 'dry_run_failed']),
  column: z.string().optional().describe('Of an outlier'),
  detail: z.string(),
});
export type Flag = z.infer<typeof flag>;

const row = proposal
  .pick({
    ...{ id: true, digest: true, args: true, revision: true, held: true, dryRun: true },
    ...{ status: true, expiresAt: true, undo: true, failure: true, outcomeUnknown: true },
  })
  .extend({
    number: z.int().describe('Its place in the batch, from 1'),
    approvedBy: z.array(z.string()).describe('The reviewers who have approved its current revision'),
    approvedByYou: z.boolean(),
    decision: z.object({ actor: z.string(), at: z.string(), reason: z.string().optional() }).nullable(),
    result: z.string().optional().describe('The start of what its tool returned'),
    deadLetterId: z.string().optional().describe('Set while its call waits in the queue as a dead letter'),
    flags: z.array(flag).describe('Why it deserves a closer look'),
  });
export type BatchRow = z.infer<typeof row>;

const column = z.object({
  name: z.string(),
  path: z.array(z.string()).describe('Where it is in the arguments'),
  numeric: z.boolean(),
  currencyPaths: z.array(z.array(z.string())).describe('Where the currency of a numeric column is'),
});
export type Column = z.infer<typeof column>;

const total = z.object({
  column: z.string(),
  currency: z.string().nullable(),
  sum: z.string().describe('Exact, in decimal'),
  rows: z.int(),
});
export type Total = z.infer<typeof total>;

export const batch = batchSummary.extend({
  agent: z.string(),
  review: proposal.shape.review,
  barredBecause: z.string().nullable().describe('Why this key may not decide it'),
  mayGrow: z.boolean().describe('Its script is still at work, so more rows may join'),
  request: z.string().describe('The message that led to it'),
  code: z.string().describe('The script that proposed it'),
  columns: z.array(column),
  totals: z.array(total).describe('Of the rows that are pending, approved or executed'),
  rows: z.array(row),
});
export type Batch = z.infer<typeof batch>;

export const batchQuery = positionQuery.extend({
  state: z.enum(['open', 'done']).optional().describe('A batch is open while any of its rows is pending'),
  sessionId: name.optional(),
});

const named = z.array(z.object({ id: name, digest: name })).default([]);

export const batchDecision = z
  .strictObject({
    approve: named,
    strike: named.describe('These are rejected'),
    reason: z.string().max(10_000).optional().describe('Recorded with each row. A struck call throws it in the script'),
    for: decidedFor,
  })
  .superRefine(({ approve, strike }, context) => {
    const ids = [...approve, ...strike].map(({ id }) => id);
    if (ids.length === 0 || ids.length > LIMITS.batchRows)
      return context.addIssue(`approve and strike must name from 1 to ${LIMITS.batchRows} rows between them`);
    const repeated = ids.find((id, index) => ids.indexOf(id) < index);
    if (repeated) context.addIssue(`${repeated} is named twice`);
  });
export type BatchDecision = z.input<typeof batchDecision>;

export const scriptRun = z.object({
  callId: z.string(),
  turnId: z.string(),
  seq: z.int().describe('Of one of its events'),
  code: z.string(),
  state: z.enum(['open', 'ended', 'failed']),
  calls: z.record(z.string(), z.int()).describe('How many it has made, by tool'),
  failedCalls: z.int().describe('Those that failed, or were refused or rejected'),
});
export type ScriptRun = z.infer<typeof scriptRun>;
