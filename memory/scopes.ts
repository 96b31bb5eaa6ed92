// Who may recall what is learned in a session.

import { type Profile, WEBHOOK_ACTOR_PREFIX } from '../core/types/identity.ts';
import { digestOf } from '../values/digest.ts';
import type { JsonObject } from '../values/json.ts';
import type { MemoryScope, RecallRequest } from './engine.ts';
import { primedSpace, spaceOf, spaceScope } from './spaces.ts';

export interface Owner extends Profile {
  actor: string;
  subjectId: string | undefined;
}

export interface Learner extends Owner {
  sessionId: string;
  metadata: JsonObject;
}

/** The scope of all sessions with this agent, audience and role, and so the same tools. It holds no private value. */
export function sharedScope({ agent, audience, workRole }: Profile): MemoryScope {
  return { key: `shared:${agent}:${audience}:${workRole}` };
}

/** Narrows the shared scope to one subject and, except in a customer's session, to one actor. */
export function ownerScope({ agent, audience, workRole, actor, subjectId }: Owner): MemoryScope {
  const actorId = audience === 'customer' ? undefined : actor;
  return {
    key: `private:${digestOf([agent, audience, workRole, actorId ?? null, subjectId ?? null])}`,
    subjectId,
    actorId,
  };
}

/**
 * Identifies the end user behind an actor when there is no subject. All of the metadata is used, as any part may name
 * them. Nothing identifies who is behind a webhook's delivery, so each such session stands alone.
 */
function endUserOf({ actor, subjectId, sessionId, metadata }: Learner): JsonObject | string | undefined {
  if (subjectId !== undefined) return undefined;
  if (actor.startsWith(WEBHOOK_ACTOR_PREFIX)) return sessionId;
  return Object.keys(metadata).length > 0 ? metadata : undefined;
}

/** The scope of one person's sessions, which is the only place where their words are kept. */
export function privateScope(learner: Learner): MemoryScope {
  const [owner, endUser] = [ownerScope(learner), endUserOf(learner)];
  return endUser === undefined ? owner : { key: `private:${digestOf([owner.key, endUser])}`, actorId: learner.actor };
}

/** All that a session may recall, by priming or by asking. */
export function reachOf(learner: Learner): Required<Pick<RecallRequest, 'scopes' | 'reaches'>> {
  const owner = ownerScope(learner);
  const isOwner = endUserOf(learner) === undefined;
  const scopes = [spaceScope(primedSpace(learner.audience)), sharedScope(learner), owner];
  return {
    scopes: isOwner ? scopes : [...scopes, privateScope(learner)],
    reaches({ kind, scope }) {
      // End users of one actor share its procedures, because a procedure's tasks are matched but never shown.
      if (spaceOf(scope) === null) return isOwner || scope.key !== owner.key || kind === 'procedure';
      const { subjectId, actorId } = scope;
      return (
        (subjectId === undefined || subjectId === owner.subjectId) &&
        (actorId === undefined || (isOwner && actorId === owner.actorId))
      );
    },
  };
}
