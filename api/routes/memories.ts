import { z } from 'zod';
import type { Actor } from '../../core/types/identity.ts';
import { pageOf } from '../../core/types/resources.ts';
import type { Memory, MemoryItem } from '../../memory/engine.ts';
import { AUDIT_SPACE, spaceOf, spaceScope } from '../../memory/spaces.ts';
import { wordsOf } from '../../memory/terms.ts';
import { redactorOf } from '../../models/tenant-policy.ts';
import * as schemas from '../../resources/memory.ts';
import { SUMMARY_ID_PREFIX } from '../../store/migrations/001-memory.ts';
import { searchableScopes } from '../../store/overviews/memories.ts';
import { eraseProfile } from '../../store/profiles.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { type ApiServices, idParams, keyedHeaders, STAFF } from '../context.ts';
import { route } from '../route.ts';

const CURATORS = ['operator', 'reviewer'] as const;

const seesEveryScope = ({ role }: Actor) => role === 'admin' || role === 'auditor';

const onlyFor = (actor: Actor) => (seesEveryScope(actor) ? undefined : actor.id);

/** Outside the shared spaces, an actor sees only the memories that were learned from them. */
const seesScope = (actor: Actor, scope: Memory['scope']) =>
  seesEveryScope(actor) || spaceOf(scope) !== null || scope.actorId === actor.id;

const maySee = (actor: Actor, { id, scope }: Memory) => !id.startsWith(SUMMARY_ID_PREFIX) && seesScope(actor, scope);

/** The response's schema drops the engine's own fields. */
function viewOf<Full extends Memory>(memory: Full) {
  const { scope, ref = null, examples } = memory;
  const requests = examples?.map(({ asked }) => asked);
  return { ...memory, ref, requests, space: spaceOf(scope), subjectId: scope.subjectId, actorId: scope.actorId };
}

const sourceOf = (actor: Actor) => ({ type: 'api', name: actor.id }) as const;

type Worded = { text?: string; task?: string; reason?: string };

function redacted<Given extends Worded>({ policies }: ApiServices, { tenant }: Actor, given: Given): Given {
  const redact = redactorOf(policies(tenant));
  const words = (['text', 'task', 'reason'] as const).flatMap((name) =>
    given[name] ? [[name, redact(given[name])]] : [],
  );
  return { ...given, ...Object.fromEntries(words) };
}

function itemOf(actor: Actor, space: string | undefined, given: schemas.NewMemory): MemoryItem {
  const { task, subjectId, actorId, ...rest } = given;
  const scope = { ...spaceScope(space), subjectId, actorId };
  return { class: 'working', kind: 'fact', ...rest, scope, tasks: task ? [task] : undefined, source: sourceOf(actor) };
}

async function find(memory: ApiServices['memory'], actor: Actor, id: string) {
  const found = await memory.get(actor.tenant, id);
  if (!found || !maySee(actor, found)) throw new BridleError('not_found', `There is no memory ${id}`);
  return found;
}

async function checkChangeable(memory: ApiServices['memory'], actor: Actor, id: string): Promise<void> {
  if ((await find(memory, actor, id)).kind === 'audit')
    throw new BridleError('forbidden', 'An audit memory cannot be changed');
}

const revisionOf = ({ status, text }: Memory) => digestOf([status, text]).slice(0, 16);

/** A change that is already so, such as a repeated request, overwrites nothing. */
function requireUnchanged(memory: Memory, read: string | undefined, outcome: Partial<Memory>): void {
  if (read === undefined || [read, revisionOf({ ...memory, ...outcome })].includes(revisionOf(memory))) return;
  const how = memory.status === 'retracted' ? 'retracted' : 'changed';
  throw new BridleError('stale_version', `This memory has been ${how} since you read it. Read it again`);
}

function checkCorrection(memory: Memory, { text, revision, restore }: schemas.MemoryCorrection): void {
  requireUnchanged(memory, revision, { text, status: 'active' });
  if (memory.status === 'retracted' && !restore)
    throw new BridleError('stale_version', 'This memory has been retracted. To bring it back, set restore');
}

const MAX_SOUGHT_WORDS = 20;

/** What a recall finds in the scopes that the actor can list, and all that is about the subject whose id is the query. */
async function search(
  { memory, store }: ApiServices,
  actor: Actor,
  { query, kinds, limit = 10 }: schemas.MemorySearch,
) {
  const { tenant, id: actorId } = actor;
  const telling = wordsOf(query).filter(({ isStop }) => !isStop);
  const words = [...new Set(telling.flatMap(({ written, term }) => [written, term]))].slice(0, 2 * MAX_SOUGHT_WORDS);
  const keys = await searchableScopes(store.scope(tenant), { actorId, seesEveryScope: seesEveryScope(actor), words });
  const scopes = keys.filter((scope) => kinds?.includes('audit') || spaceOf(scope) !== AUDIT_SPACE);
  const reaches = ({ scope }: Pick<Memory, 'scope'>) => seesScope(actor, scope);
  const recalled = await memory.recall(tenant, { query, kinds, limit, scopes, reaches, planes: 'all' });
  const ofSubject = { subjectId: query.trim(), status: 'active', onlyFor: onlyFor(actor), limit } as const;
  const lists = await Promise.all((kinds ?? [undefined]).map((kind) => memory.list(tenant, { ...ofSubject, kind })));
  const score = recalled[0]?.score ?? 1;
  const about = lists.flatMap(({ items }) =>
    items.map((each) => ({ ...each, score, why: 'the query names its subject' })),
  );
  const found = new Map([...about, ...recalled].map((each) => [each.id, each]));
  return [...found.values()].filter((each) => maySee(actor, each)).slice(0, limit);
}

export const memoryRoutes = [
  route(
    'memories.write',
    'POST /v1/memories',
    {
      access: ['operator'],
      summary: "Write memories. Sessions are primed from the space 'default'. Repeating a write changes nothing",
      headers: keyedHeaders,
      body: schemas.newMemories,
      response: { 201: schemas.writtenMemories },
    },
    async ({ actor, body: { space, items } }, services, reply) => {
      if (space === AUDIT_SPACE) throw new BridleError('forbidden', `space: only the harness writes to '${space}'`);
      const results = await services.memory.write(
        actor.tenant,
        items.map((item) => itemOf(actor, space, redacted(services, actor, item))),
      );
      return reply
        .code(201)
        .send({ ids: results.map(({ id }) => id), outcomes: results.map(({ outcome }) => outcome) });
    },
  ),

  route(
    'memories.recall',
    'POST /v1/memories/recall',
    {
      access: STAFF,
      summary: 'Recall the memories of a space that bear on a query, best first',
      headers: keyedHeaders,
      body: schemas.recall,
      response: { 200: pageOf(schemas.recalledMemory) },
    },
    async ({ actor, body: { space, query, kinds, planes, limit = 10 } }, { memory }) => {
      const request = { query, kinds, limit, scopes: [spaceScope(space)], planes: planes ?? ('all' as const) };
      return { items: (await memory.recall(actor.tenant, request)).map(viewOf), next: null };
    },
  ),

  route(
    'memories.search',
    'POST /v1/memories/search',
    {
      access: STAFF,
      summary: "Search the memories that you can list, by their words or by a subject's id",
      body: schemas.memorySearch,
      response: { 200: pageOf(schemas.recalledMemory) },
    },
    async ({ actor, body }, services) => ({ items: (await search(services, actor, body)).map(viewOf), next: null }),
  ),

  route(
    'memories.list',
    'GET /v1/memories',
    {
      access: STAFF,
      summary: 'List memories, oldest first. Admins and auditors also see what was learned outside the spaces',
      querystring: schemas.memoryQuery,
      response: { 200: pageOf(schemas.memoryView) },
    },
    async ({ actor, query: { space, status, ...filter } }, { memory }) => {
      const { items, next } = await memory.list(actor.tenant, {
        ...filter,
        scope: space === undefined ? undefined : spaceScope(space),
        status: status === 'all' ? undefined : status,
        onlyFor: onlyFor(actor),
      });
      return { items: items.map(viewOf), next };
    },
  ),

  route(
    'memories.get',
    'GET /v1/memories/:id',
    {
      access: STAFF,
      summary: 'Get a memory with its history',
      params: idParams,
      response: { 200: schemas.memoryDetail },
    },
    async ({ actor, params }, { memory }) => {
      const found = await find(memory, actor, params.id);
      return { ...viewOf(found), revision: revisionOf(found) };
    },
  ),

  route(
    'memories.correct',
    'POST /v1/memories/:id/correction',
    {
      access: ['operator'],
      summary: "Supersede a memory's text. The old text stays in its history",
      params: idParams,
      headers: keyedHeaders,
      body: schemas.memoryCorrection,
      response: { 200: schemas.memoryView },
    },
    async ({ actor, params: { id }, body }, services) => {
      await checkChangeable(services.memory, actor, id);
      const correction = redacted(services, actor, body);
      return viewOf(
        await services.memory.supersede(actor.tenant, id, {
          ...correction,
          source: sourceOf(actor),
          check: (memory) => checkCorrection(memory, correction),
        }),
      );
    },
  ),

  route(
    'memories.retract',
    'POST /v1/memories/:id/retraction',
    {
      access: CURATORS,
      summary: 'Take a memory out of recall. It stays in its history',
      params: idParams,
      headers: keyedHeaders,
      body: schemas.memoryRetraction,
      response: { 200: schemas.memoryView },
    },
    async ({ actor, params: { id }, body }, services) => {
      await checkChangeable(services.memory, actor, id);
      return viewOf(
        await services.memory.retract(actor.tenant, id, {
          ...redacted(services, actor, body),
          source: sourceOf(actor),
          check: (memory) => requireUnchanged(memory, body.revision, { status: 'retracted' }),
        }),
      );
    },
  ),

  route(
    'memories.feedback',
    'POST /v1/memories/feedback',
    {
      access: ['operator'],
      summary: 'Say which recalled memories were used, and whether they helped',
      headers: keyedHeaders,
      body: schemas.memoryFeedback,
      response: { 200: z.object({}) },
    },
    async ({ actor, body: { key, shown = [], used, helpful } }, { memory }) => {
      for (const id of new Set([...used, ...shown])) await find(memory, actor, id);
      await memory.feedback(actor.tenant, { key: JSON.stringify([actor.id, key]), shown, used, helpful });
      return {};
    },
  ),

  route(
    'memories.erase',
    'POST /v1/memories/erasure',
    {
      access: [],
      summary: 'Delete every memory of one subject or actor, with its history and links, and the profile of an actor',
      headers: keyedHeaders,
      body: schemas.memoryErasure,
      bodyRequired: true,
      response: { 200: z.object({ erased: z.int() }) },
    },
    async ({ actor, body }, { memory, store }) => ({
      erased: (await memory.erase(actor.tenant, body)) + (await eraseProfile(store.scope(actor.tenant), body)),
    }),
  ),

  route(
    'memories.consolidate',
    'POST /v1/memories/consolidation',
    {
      access: [],
      summary: "Do the tenant's hourly upkeep now",
      headers: keyedHeaders,
      response: { 200: schemas.consolidation },
    },
    ({ actor }, { memory, closing }) => memory.consolidate({ tenant: actor.tenant, signal: closing }),
  ),
];
