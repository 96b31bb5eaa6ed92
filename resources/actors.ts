// What is remembered of an actor, and how much of it each reader is shown.
import { z } from 'zod';
import type { PrimedActor } from '../core/types/memory.ts';
import { recall } from './memory.ts';

export const ACTOR_LIMITS = {
  idChars: 512,
  preferences: 20,
  valueChars: 200,
  careerSteps: 50,
  workingMemory: 5,
  claimsPerSummary: 10,
  sessionIds: 10,
  primedTags: 20,
};

export const actorId = z.string().min(1).max(ACTOR_LIMITS.idChars);
const value = z.string().min(1).max(ACTOR_LIMITS.valueChars);

const PREFERENCE_NAME = /^[a-z][\w-]{0,39}$/i;

const preferences = z
  .record(z.string(), value)
  .refine(
    (given) => Object.keys(given).every((name) => PREFERENCE_NAME.test(name)),
    'a name is a letter, then up to 39 letters, digits, _ and -',
  )
  .refine((given) => Object.keys(given).length <= ACTOR_LIMITS.preferences, `at most ${ACTOR_LIMITS.preferences}`);
export type Preferences = z.infer<typeof preferences>;

const careerTracking = z.strictObject({
  onboarding: z.enum(['not_started', 'in_progress', 'complete']).optional(),
  progression: z
    .array(z.strictObject({ role: value, since: z.iso.date(), note: value.optional() }))
    .max(ACTOR_LIMITS.careerSteps)
    .optional(),
});

export const newPreferences = z.strictObject({ preferences });

export const careerChange = z
  .strictObject({
    careerTracking: careerTracking.optional(),
    managerId: actorId.nullable().optional().describe('Null for no manager'),
  })
  .refine((change) => Object.keys(change).length > 0, 'give careerTracking, managerId or both');
export type CareerChange = z.infer<typeof careerChange>;

export const archiveSearch = recall.pick({ query: true, limit: true });
export type ArchiveSearch = z.infer<typeof archiveSearch>;

export const closeSummary = z.object({
  sessionId: z.string(),
  subjectId: z.string().nullable(),
  closedAt: z.string(),
  text: z.string().describe("One claim a line, after the labels of the session's evidence for it"),
});
export type CloseSummary = z.infer<typeof closeSummary>;

const managerId = z.string().nullable();
const lastActiveSessionIds = z.array(z.string()).describe('Newest first');

const actorProfile = z.object({ managerId, preferences, careerTracking });
export type ActorProfile = z.infer<typeof actorProfile>;

export const managedActor = z.object({ view: z.literal('manager'), id: z.string(), ...actorProfile.shape });
export type ManagedActor = z.infer<typeof managedActor>;

export const ownActor = managedActor.extend({
  view: z.literal('own'),
  expertise: z.array(z.string()).describe('That of the key or token which asks'),
  workingMemory: z.array(closeSummary).describe('Newest first'),
  lastActiveSessionIds,
});
export type OwnActor = z.infer<typeof ownActor>;

const redactedActor = z.object({
  view: z.literal('redacted'),
  id: z.string(),
  managerId,
  counts: z.object({ preferences: z.int(), careerSteps: z.int(), workingMemory: z.int() }),
  lastActiveSessionIds,
});

export const actorView = z.discriminatedUnion('view', [ownActor, managedActor, redactedActor]);
export type ActorView = z.infer<typeof actorView>;

/** Undefined if there is nothing to tell. */
export function primedActorOf(preferences: Preferences, expertise: string[]): PrimedActor | undefined {
  if (Object.keys(preferences).length + expertise.length === 0) return undefined;
  return { preferences, expertise: expertise.slice(0, ACTOR_LIMITS.primedTags) };
}
