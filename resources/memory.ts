// What a memory is, and what the API accepts and answers about memories.

import { z } from 'zod';
import { memoryKind, memorySource } from '../core/types/memory.ts';
import { givenPrivateValues, privateValue } from '../privacy/schema.ts';

/** `canonical` is settled knowledge. `ephemeral` is deleted after a day, unless it has helped by then. */
export const memoryClass = z.enum(['canonical', 'working', 'ephemeral']);
export type MemoryClass = z.infer<typeof memoryClass>;

export const memoryStatus = z.enum(['active', 'retracted']);
export type MemoryStatus = z.infer<typeof memoryStatus>;

export const writeOutcome = z.enum(['stored', 'merged', 'superseded', 'unchanged', 'discarded']);
export type WriteOutcome = z.infer<typeof writeOutcome>;

export const memoryVersion = z.object({
  text: z.string(),
  source: memorySource,
  writtenAt: z.string(),
  endedAt: z.string(),
  endedAs: z.enum(['superseded', 'merged', 'retracted']),
  endedBy: memorySource,
  reason: z.string().optional(),
});
export type MemoryVersion = z.infer<typeof memoryVersion>;

export const memoryView = z.object({
  id: z.string(),
  ref: z.string().nullable(),
  space: z.string().nullable().describe('Null for what was learned in a scope of its own'),
  subjectId: z.string().optional(),
  actorId: z.string().optional(),
  status: memoryStatus,
  class: memoryClass,
  kind: memoryKind,
  text: z.string(),
  tasks: z.array(z.string()).optional(),
  requests: z
    .array(z.string())
    .optional()
    .describe('What a procedure that can be run has answered, with {name} for each value'),
  thread: z.string().optional(),
  speaker: z.string().optional(),
  at: z.string().optional(),
  planes: z.array(z.string()).optional(),
  private: z.array(privateValue).optional(),
  source: memorySource,
  writtenAt: z.string(),
  usage: z.object({ helped: z.int(), misled: z.int(), ignored: z.int() }).optional(),
});
export type MemoryView = z.infer<typeof memoryView>;

export const memoryDetail = memoryView.extend({
  revision: z.string().describe('Covers its text and status. A correction or a retraction may quote it'),
  history: z.array(memoryVersion).describe('Newest first'),
});
export type MemoryDetail = z.infer<typeof memoryDetail>;

export const recalledMemory = memoryView.extend({ score: z.number(), why: z.string() });
export type RecalledMemory = z.infer<typeof recalledMemory>;

export const writtenMemories = z.object({ ids: z.array(z.string()), outcomes: z.array(writeOutcome) });
export type WrittenMemories = z.infer<typeof writtenMemories>;

export const consolidation = z.object({ expired: z.int(), promoted: z.int(), faded: z.int(), indexed: z.int() });
export type Consolidation = z.infer<typeof consolidation>;

export const MEMORY_LIMITS = { itemsPerWrite: 1000, textChars: 20_000, nameChars: 200, tasks: 200, taskChars: 50_000 };

const name = z.string().min(1).max(MEMORY_LIMITS.nameChars);
const text = z.string().max(MEMORY_LIMITS.textChars).regex(/\S/, 'must not be blank');
const reason = z.string().max(2000).optional();
const privateValues = givenPrivateValues.optional().describe('Values in the text to keep from masked models');
const ids = z.array(name).max(100);

export const newMemory = z
  .strictObject({
    ref: name.optional().describe('Your own id. Other text under it supersedes the memory'),
    kind: memoryKind.exclude(['audit']).optional(),
    class: memoryClass.optional(),
    text,
    task: text.optional().describe('What a procedure is for'),
    thread: name.optional().describe('The conversation or document. Write its items in order'),
    speaker: name.optional(),
    at: name.optional(),
    planes: z.array(name).max(20).optional().describe('The data planes that a reader must all have'),
    private: privateValues,
    subjectId: name.optional().describe('Only sessions with this subject recall it, and erasing the subject erases it'),
    actorId: name.optional().describe('The same for an actor'),
  })
  .refine(({ kind, task }) => (kind === 'procedure') === (task !== undefined), {
    path: ['task'],
    error: 'a procedure has a task, and nothing else does',
  });
export type NewMemory = z.infer<typeof newMemory>;

export const newMemories = z.strictObject({
  space: name.optional(),
  items: z.array(newMemory).max(MEMORY_LIMITS.itemsPerWrite),
});
export type NewMemories = z.infer<typeof newMemories>;

export const recall = z.strictObject({
  space: name.optional(),
  query: text,
  limit: z.int().min(1).max(100).optional(),
  kinds: z.array(memoryKind).min(1).optional(),
  planes: z.array(name).max(100).optional().describe('Recall as a reader who has only these data planes'),
});
export type Recall = z.infer<typeof recall>;

export const memorySearch = recall.omit({ space: true, planes: true });
export type MemorySearch = z.infer<typeof memorySearch>;

export const memoryQuery = z.strictObject({
  limit: z.coerce.number<number>().int().min(1).max(1000).default(100),
  cursor: z
    .string()
    .regex(/^\d{1,18}_\w{1,200}$/, "expected the 'next' of a page")
    .optional(),
  space: name.optional(),
  subjectId: name.optional(),
  actorId: name.optional(),
  kind: memoryKind.optional(),
  status: z.enum([...memoryStatus.options, 'all']).default('active'),
});
export type MemoryQuery = z.input<typeof memoryQuery>;

const revision = name.optional().describe('That you read. The answer is 409 if the memory has changed since');

export const memoryCorrection = z.strictObject({
  text,
  reason,
  private: privateValues,
  revision,
  restore: z.boolean().optional().describe('Needed to correct a retracted memory, which brings it back'),
});
export type MemoryCorrection = z.infer<typeof memoryCorrection>;

export const memoryRetraction = z.strictObject({ reason, revision });
export type MemoryRetraction = z.infer<typeof memoryRetraction>;

export const memoryFeedback = z.strictObject({
  key: name.describe('Feedback counts once for each key'),
  shown: ids.optional(),
  used: ids,
  helpful: z.boolean(),
});
export type MemoryFeedback = z.infer<typeof memoryFeedback>;

export const memoryErasure = z
  .strictObject({ subjectId: name.optional(), actorId: name.optional() })
  .refine(({ subjectId, actorId }) => (subjectId === undefined) !== (actorId === undefined), {
    error: 'give either subjectId or actorId',
  });
export type MemoryErasure = z.infer<typeof memoryErasure>;
