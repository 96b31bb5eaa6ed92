// How the API shows schedules and their runs.
import { z } from 'zod';
import { sessionStatus } from '../../core/types/resources.ts';
import { runOutcome } from './events.ts';

export const overlap = z.enum(['skip', 'queue', 'replace', 'allow']);

export const scheduledRun = z.object({
  scheduledFor: z.string(),
  sessionId: z.string(),
  state: z
    .enum([...runOutcome.options, ...sessionStatus.options])
    .describe("Its outcome or, until it has one, its session's status"),
  cause: z.string().nullable().describe('A code that says more of a failure'),
  isFailing: z.boolean().describe('It has failed, needs review or is suspended'),
  endedAt: z.string().nullable(),
});
export type ScheduledRun = z.infer<typeof scheduledRun>;

export const pause = z.object({
  actor: z.string().nullable().describe('Null if it was paused in Temporal'),
  at: z.string().nullable(),
  reason: z.string().nullable(),
});
export type Pause = z.infer<typeof pause>;

export const scheduleView = z.object({
  name: z.string(),
  agent: z.string(),
  cron: z.string().nullable(),
  everyMs: z.int().nullable(),
  timeZone: z.string(),
  overlap,
  state: z.enum(['active', 'paused', 'pending']).describe('It is pending until a worker has created it in Temporal'),
  pause: pause.nullable(),
  next: z.array(z.string()).describe('Its next firings'),
  skipped: z.int().describe('Firings that came while a run was not over, and were dropped'),
  runs: z.array(scheduledRun).describe('The latest, newest first'),
});
export type ScheduleView = z.infer<typeof scheduleView>;
