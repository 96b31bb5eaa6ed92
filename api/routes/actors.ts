import { z } from 'zod';
import type { Actor } from '../../core/types/identity.ts';
import { pageOf } from '../../core/types/resources.ts';
import { searchSummaries, workingMemoryOf } from '../../memory/actors.ts';
import { OIDC_ACTOR_PREFIX } from '../../resources/access.ts';
import * as schemas from '../../resources/actors.ts';
import type { TenantScope } from '../../store/database.ts';
import { changeProfile, hasHadKey, lastSessionIds, readProfile } from '../../store/profiles.ts';
import { BridleError } from '../../values/errors.ts';
import { type ApiServices, keyedHeaders, STAFF } from '../context.ts';
import { route } from '../route.ts';

const params = z.object({ id: schemas.actorId.regex(/^[ -~]+$/, 'is not an id') });

const noSuchActor = (id: string) => new BridleError('not_found', `There is no actor ${id}`);

/** An issuer's actors cannot be listed, so any id under a configured issuer may be one. */
async function exists({ oidc }: ApiServices, scope: TenantScope, id: string): Promise<boolean> {
  return Object.keys(oidc).some((name) => id.startsWith(`${OIDC_ACTOR_PREFIX}${name}:`)) || hasHadKey(scope, id);
}

async function activityOf(scope: TenantScope, id: string) {
  const [workingMemory, sessionIds] = await Promise.all([workingMemoryOf(scope, id), lastSessionIds(scope, id)]);
  return { workingMemory, lastActiveSessionIds: sessionIds };
}

async function ownView({ store }: ApiServices, { tenant, id, expertise = [] }: Actor): Promise<schemas.OwnActor> {
  const scope = store.scope(tenant);
  const [profile, activity] = await Promise.all([readProfile(scope, id), activityOf(scope, id)]);
  return { view: 'own', id, ...profile, expertise, ...activity };
}

async function viewFor(services: ApiServices, reader: Actor, id: string): Promise<schemas.ActorView> {
  if (reader.id === id) return ownView(services, reader);
  const scope = services.store.scope(reader.tenant);
  const [profile, known] = await Promise.all([readProfile(scope, id), exists(services, scope, id)]);
  const { managerId, preferences, careerTracking } = profile;
  if (known && (managerId === reader.id || reader.role === 'admin')) return { view: 'manager', id, ...profile };
  if (!known || reader.role !== 'auditor') throw noSuchActor(id);
  const { workingMemory, lastActiveSessionIds } = await activityOf(scope, id);
  const counts = {
    preferences: Object.keys(preferences).length,
    careerSteps: careerTracking.progression?.length ?? 0,
    workingMemory: workingMemory.length,
  };
  return { view: 'redacted', id, managerId, counts, lastActiveSessionIds };
}

export const actorRoutes = [
  route(
    'actors.get',
    'GET /v1/actors/:id',
    {
      access: STAFF,
      summary: "Get as much of an actor's memory as you may see",
      params,
      response: { 200: schemas.actorView },
    },
    ({ actor, params: { id } }, services) => viewFor(services, actor, id),
  ),

  route(
    'actors.setCareer',
    'POST /v1/actors/:id/career',
    {
      access: [],
      summary: "Replace an actor's career tracking, their manager, or both",
      params,
      headers: keyedHeaders,
      body: schemas.careerChange,
      bodyRequired: true,
      response: { 200: schemas.managedActor },
    },
    async ({ actor, params: { id }, body }, services) => {
      const scope = services.store.scope(actor.tenant);
      const { managerId } = body;
      if (!(await exists(services, scope, id))) throw noSuchActor(id);
      if (managerId === id) throw new BridleError('invalid_request', 'managerId: nobody is their own manager');
      if (managerId && !(await exists(services, scope, managerId)))
        throw new BridleError('invalid_request', `managerId: there is no actor ${managerId}`);
      return { view: 'manager' as const, id, ...(await changeProfile(scope, id, body)) };
    },
  ),

  route(
    'actors.own',
    'GET /v1/me/memory',
    { access: STAFF, summary: 'Get your own memory', response: { 200: schemas.ownActor } },
    ({ actor }, services) => ownView(services, actor),
  ),

  route(
    'actors.setPreferences',
    'POST /v1/me/preferences',
    {
      access: STAFF,
      summary: 'Replace your preferences',
      headers: keyedHeaders,
      body: schemas.newPreferences,
      response: { 200: schemas.ownActor },
    },
    async ({ actor, body }, services) => {
      await changeProfile(services.store.scope(actor.tenant), actor.id, body);
      return ownView(services, actor);
    },
  ),

  route(
    'actors.search',
    'POST /v1/me/memory/search',
    {
      access: STAFF,
      summary: 'Search the summaries of your closed sessions, archived or not, best first',
      headers: keyedHeaders,
      body: schemas.archiveSearch,
      response: { 200: pageOf(schemas.closeSummary) },
    },
    async ({ actor, body }, services) => ({ items: await searchSummaries(services.memory, actor, body), next: null }),
  ),
];
