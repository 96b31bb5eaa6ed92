// Who may recall what is learned in a session.
import { digestOf } from '../core/digest.ts';
import type { Profile } from '../core/identity.ts';
import type { MemoryScope } from './engine.ts';
import { primedSpace, spaceScope } from './spaces.ts';

export interface Learner extends Profile {
  actor: string;
  subjectId: string | undefined;
}

/** Every session with this agent, audience and role, and so with the same tools. It holds no private value. */
export function sharedScope({ agent, audience, workRole }: Profile): MemoryScope {
  return { key: `shared:${agent}:${audience}:${workRole}` };
}

/** Those sessions that also have the same subject and, unless the subject is the one speaking, the same actor. */
export function privateScope({ agent, audience, workRole, actor, subjectId }: Learner): MemoryScope {
  const actorId = audience === 'customer' ? undefined : actor;
  return {
    key: `private:${digestOf([agent, audience, workRole, actorId ?? null, subjectId ?? null])}`,
    subjectId,
    actorId,
  };
}

export function scopesOf(learner: Learner): MemoryScope[] {
  return [spaceScope(primedSpace(learner.audience)), sharedScope(learner), privateScope(learner)];
}
