// Exporting and erasing what is held of a subject, as the API takes and returns it.

import { z } from 'zod';
import { artifact } from '../core/types/attachments.ts';
import { subject } from '../core/types/identity.ts';
import { jsonObject } from '../values/json.ts';
import { auditBundle } from './bundle.ts';
import { replay } from './replays.ts';

/** The id is in a body, because paths end up in the logs of proxies. */
export const subjectRequest = z.strictObject({ subjectId: subject.shape.id });
export type SubjectRequest = z.infer<typeof subjectRequest>;

export const subjectExport = z.object({
  subjectId: z.string(),
  exportedAt: z.string(),
  sessions: z.array(auditBundle),
  memories: z.array(jsonObject).describe('Each with its history'),
  documents: z.array(jsonObject).describe('Every version of those that are about the subject or its sessions'),
  replays: z.array(replay),
  artifacts: z.array(artifact.extend({ base64: z.string() })).describe('The files of its sessions, and its uploads'),
  grades: z.array(jsonObject).describe('Of its turns, and of scenarios about it'),
  unsent: z.array(jsonObject).describe('Messages about it that wait for their session to be opened'),
});
export type SubjectExport = z.infer<typeof subjectExport>;

export const subjectErasure = z.object({
  sessions: z.array(z.string()).describe('Those that now end in a tombstone'),
  memories: z.int(),
  documents: z.int().describe('Those that were about the subject'),
  quotedIn: z
    .array(z.object({ sessionId: z.string(), seq: z.int() }))
    .describe(
      "Events of other sessions that were primed with one of the subject's memories. They are left for you to redact",
    ),
});
export type SubjectErasure = z.infer<typeof subjectErasure>;

export const newRedaction = z.strictObject({
  seqs: z.array(z.int().min(1)).min(1).max(1000).describe('The events whose bodies are to go'),
});
export type NewRedaction = z.infer<typeof newRedaction>;

export const upkeepReport = z.object({
  archived: z.int().describe('Workflow runs whose history was archived'),
  expired: z.int().describe('Sessions that were erased, as their retention had passed'),
});
export type UpkeepReport = z.infer<typeof upkeepReport>;

/** Without a tenant it is for all, and without `closedAfter` it looks at every run that Temporal has. */
export type Upkeep = (asked: { tenant?: string; closedAfter?: string; signal: AbortSignal }) => Promise<UpkeepReport>;

/** What one scheduled round leaves for the next. */
export interface UpkeepRound extends UpkeepReport {
  began: number;
}
