// Retrying dead letters and resuming sessions by filter.
import { z } from 'zod';
import { suspendReason } from '../core/types/codes.ts';

const name = z.string().min(1).max(200);

const paging = (cursor: RegExp) => ({
  limit: z.int().min(1).max(1000).default(100).describe('How many to look at, whether or not they match'),
  cursor: z.string().regex(cursor, "expected the 'next' of an answer").optional(),
});

export const bulkRetry = z.strictObject({
  kind: z.enum(['tool', 'model']).optional(),
  tool: name.optional(),
  agent: name.optional(),
  sessionId: name.optional(),
  since: z
    .union(
      [z.iso.datetime({ offset: true }), z.iso.date()],
      'expected a date or a time, such as 2027-01-04 or 2027-01-04T09:30:00Z',
    )
    .optional()
    .describe('Only those that failed at or after this time. A date starts at midnight UTC'),
  reason: z.string().max(10_000).optional().describe('A note for the record of each'),
  ...paging(/^\d{1,9}_\d{1,15}$/),
});
export type RetryFilter = Omit<z.input<typeof bulkRetry>, 'limit' | 'cursor'>;

export const bulkResume = z.strictObject({
  agent: name.optional(),
  subjectId: name.optional(),
  suspendReason: z
    .enum([...suspendReason.options, 'requested'])
    .optional()
    .describe("'requested' is for those that a person suspended"),
  ...paging(/^\w{1,200}$/),
});
export type ResumeFilter = Omit<z.input<typeof bulkResume>, 'limit' | 'cursor'>;

export const bulkPage = z.object({
  done: z.int(),
  left: z
    .array(z.object({ id: z.string(), code: z.string(), detail: z.string() }))
    .describe('Each that matched and was not done, with the reason'),
  next: z.string().nullable().describe('If set, ask again with it as the cursor'),
});
export type BulkPage = z.infer<typeof bulkPage>;
export type BulkResult = Omit<BulkPage, 'next'>;
