import type { Logger } from '../core/logger.ts';
import { memoryKind } from '../core/types/memory.ts';
import type { Changes } from '../store/changes.ts';
import { type Database, scopeTo, type TenantScope } from '../store/database.ts';
import { digestOf } from '../values/digest.ts';
import { BridleError } from '../values/errors.ts';
import { openAwm } from './awm.ts';
import { type Change, createChanger } from './change.ts';
import { dropErasureMarks, keepUp } from './consolidate.ts';
import { reviseCopies } from './copies.ts';
import { openEmbeddings } from './embeddings.ts';
import type { Cause, Memory, MemoryEngine, MemoryItem, RecallRequest, Written } from './engine.ts';
import { credited } from './feedback.ts';
import { cacheKey, createIndexCache } from './index-cache.ts';
import { sendPending } from './mirror.ts';
import type { MemorySettings } from './options.ts';
import type { Outlet } from './outlet.ts';
import { sharedPart } from './procedures/sharing.ts';
import { rank, topicOf } from './ranking.ts';
import { createBreaker } from './remote.ts';
import { openReranker, rerank } from './reranker.ts';
import {
  corrected,
  idOf,
  isPerson,
  isSalient,
  isSame,
  type Revision,
  rejects,
  retracted,
  written,
} from './revisions.ts';
import { eraseWhere, LEARNED_IN_SESSIONS, listMemories, readWithHistory, scopesHolding } from './rows.ts';
import type { ScopeIndex } from './scope-index.ts';
import { createTextRanker } from './texts.ts';

export async function openMemory(
  database: Database,
  installationId: string,
  settings: MemorySettings,
  logger: Logger,
  outlet: Outlet,
  changes?: Pick<Changes, 'forget' | 'onForget'>,
): Promise<MemoryEngine> {
  const embeddings = settings.embeddings && (await openEmbeddings(settings.embeddings, outlet));
  const awm = settings.awm && openAwm(settings.awm, installationId, outlet);
  const mirror = (embeddings ?? awm)?.mirror;
  const remote = createBreaker(awm ? 'awm' : 'embeddings', logger);
  const reranker = settings.reranker && (await openReranker(settings.reranker));
  const reranking = createBreaker('reranker', logger);
  const indexes = createIndexCache(embeddings?.mirror.name);
  const change = createChanger(updateMirror);
  const storeOf = (tenant: string) => scopeTo(database, tenant);
  changes?.onForget(indexes.forget);

  /** Sends pending memories to the mirror. Those that fail stay pending until consolidation. */
  async function updateMirror(store: TenantScope, ids?: string[], signal?: AbortSignal): Promise<number> {
    if (!mirror) return 0;
    let sent = 0;
    await remote.attempt(async () => {
      for await (const count of sendPending(store, mirror, ids)) {
        sent += count;
        if (signal?.aborted) return;
      }
    });
    return sent;
  }

  async function meaningOf(tenant: string, request: RecallRequest, scopes: ScopeIndex[]) {
    if (!embeddings || scopes.every(({ entries }) => entries.size === 0)) return undefined;
    const vector = await remote.attempt(() => embeddings.vectorOf(tenant, request, (query) => topicOf(scopes, query)));
    return vector && { vector, minSimilarity: embeddings.minSimilarity };
  }

  async function revise(
    tenant: string,
    id: string,
    cause: Cause,
    revision: (memory: Memory) => Revision,
  ): Promise<Memory> {
    const store = storeOf(tenant);
    return change(store, async (draft) => {
      await draft.read([id]);
      const memory = draft.get(id);
      if (!memory) throw new BridleError('not_found', `There is no memory ${id}`);
      cause.check?.(memory);
      const [next, ended] = revision(memory);
      if (next !== memory) draft.put(next, ended);
      if (isPerson(cause)) await reviseCopies(store, draft, next, cause, revision);
      return draft.get(id) ?? next;
    });
  }

  /** Recall would skip erased memories anyway. The indexes are dropped so that no process keeps their words. */
  async function erase(tenant: string, condition: string, params: unknown[]): Promise<number> {
    const store = storeOf(tenant);
    const ids = await eraseWhere(store, condition, params);
    if (ids.length === 0) return 0;
    await changes?.forget((await scopesHolding(store, ids)).map((scope) => cacheKey(scope, tenant)));
    if (awm) await updateMirror(store, ids);
    return ids.length;
  }

  return {
    write: (tenant, items) => change(storeOf(tenant), (draft) => writeItems(draft, items)),

    async recall(tenant, request) {
      const store = storeOf(tenant);
      const readFound = awm && (await remote.attempt(() => awm.activate(store, request)));
      if (readFound) return readFound();
      const scopes = await indexes.current(store, request.scopes);
      const meaning = await meaningOf(tenant, request, scopes);
      const procedures = request.proceduresApart ? rank(scopes, { ...request, meaning, kinds: ['procedure'] }) : [];
      const kinds = request.proceduresApart ? memoryKind.exclude(['procedure']).options : request.kinds;
      const found = rank(scopes, {
        ...request,
        meaning,
        kinds,
        limit: Math.max(request.limit, reranker?.candidates ?? 0),
      });
      const reranked = reranker && (await reranking.attempt(() => rerank(reranker, request, found, scopes)));
      return [...procedures, ...(reranked ?? found).slice(0, request.limit)];
    },

    rankTexts: createTextRanker(embeddings, remote),

    async holdsFacts(tenant, scopes) {
      return awm !== undefined || (await indexes.current(storeOf(tenant), scopes)).some((index) => index.holdsFacts);
    },

    get: (tenant, id) => readWithHistory(storeOf(tenant), id),
    list: (tenant, filter) => listMemories(storeOf(tenant), filter),

    async feedback(tenant, feedback) {
      if (feedback.used.length === 0) return;
      const store = storeOf(tenant);
      const ids = [...new Set([...feedback.used, ...feedback.shown])];
      const counted = await change(store, async (draft) => {
        const [fresh] = await Promise.all([draft.claim(digestOf(feedback.key)), draft.read(ids)]);
        const memories = ids.flatMap((id) => draft.get(id) ?? []).filter(({ status }) => status === 'active');
        if (fresh) for (const memory of credited(memories, feedback)) draft.put(memory);
        return fresh;
      });
      if (awm && counted) await remote.attempt(() => awm.feedback(store, feedback));
    },

    supersede: (tenant, id, correction) => revise(tenant, id, correction, (memory) => corrected(memory, correction)),
    retract: (tenant, id, cause) => revise(tenant, id, cause, (memory) => retracted(memory, cause)),

    erase: (tenant, { subjectId, actorId }) =>
      erase(tenant, '(subject_id = $2 or actor_id = $3)', [subjectId, actorId]),
    eraseLearnedIn: (tenant, sessionIds) => erase(tenant, LEARNED_IN_SESSIONS, [sessionIds]),

    async consolidate({ tenant, now = new Date(), signal } = {}) {
      const report = { expired: 0, promoted: 0, faded: 0, indexed: 0 };
      const tenants = await database.query<{ tenant: string }>(
        `select distinct tenant from bridle.memory_index
         where ($1::text is null or tenant = $1) and (due_at <= $2 or synced_with <> $3)`,
        [tenant, now, mirror?.name],
      );
      remote.reset();
      for (const store of tenants.map((row) => storeOf(row.tenant))) {
        signal?.throwIfAborted();
        for await (const actions of keepUp(store, change, now)) {
          for (const action of actions) report[action] += 1;
          signal?.throwIfAborted();
        }
        report.indexed += await updateMirror(store, undefined, signal);
        await dropErasureMarks(store, now);
      }
      return report;
    },
  };
}

async function writeItems(draft: Change, items: MemoryItem[]): Promise<Written[]> {
  const entries = items.map((item) => ({ item, id: idOf(item), salient: isSalient(item) }));
  await draft.read(
    entries.filter(({ salient }) => salient).flatMap(({ id, item }) => (item.copyOf ? [id, item.copyOf] : id)),
  );
  const results: Written[] = [];
  for (const { item: given, id, salient } of entries) {
    const item = given.sharing ? await sharedPart(draft, id, given) : given;
    const isWithdrawn = item?.copyOf && rejects(draft.get(item.copyOf), item) && !rejects(draft.get(id), item);
    const [outcome, revision] =
      item && salient && !isWithdrawn ? written(id, draft.get(id), item) : (['discarded'] as const);
    if (revision) draft.put(...revision);
    results.push({ id, outcome });
  }
  // A repeated batch that gives one ref several texts ends where it began, and so must count as unchanged.
  return results.map(({ id, outcome }) => {
    const [before, after] = [draft.original(id), draft.get(id)];
    if (outcome === 'discarded' || !before || !after || !isSame(before, after)) return { id, outcome };
    draft.revert(id);
    return { id, outcome: 'unchanged' };
  });
}
