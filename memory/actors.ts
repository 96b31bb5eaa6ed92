// An actor's summaries of their closed sessions. The latest are their working memory, and the rest their archive.

import type { EventData } from '../core/events/index.ts';
import { must } from '../core/session/state.ts';
import type { Actor } from '../core/types/identity.ts';
import { ACTOR_LIMITS, type ArchiveSearch, type CloseSummary } from '../resources/actors.ts';
import type { TenantScope } from '../store/database.ts';
import { SUMMARY_ID_PREFIX } from '../store/migrations/001-memory.ts';
import type { Projector } from '../store/projections.ts';
import type { Memory, MemoryEngine, MemoryScope } from './engine.ts';
import { withPrivateValues } from './private-values.ts';
import { insertsOf, readWhere, scopeDigest } from './rows.ts';

/** The scope of an actor's summaries. No session recalls from it. */
const summaryScope = (actorId: string): MemoryScope => ({ key: `actor:${actorId}`, actorId });

/** The claims of a session's document are those of its verified replies. */
function citeThenClaim(claims: EventData<'doc.projection_generated'>['claims']): string {
  return claims
    .flatMap(({ text, sources }) => {
      const labels = sources.flatMap((source) => (source.type === 'session' ? `[${source.label}]` : []));
      return labels.length > 0 ? `${labels.join('')} ${text.replace(/\s+/g, ' ')}` : [];
    })
    .slice(-ACTOR_LIMITS.claimsPerSummary)
    .join('\n');
}

/** A staff session leaves its actor its id and a summary, in the transaction that closes it. */
export const projectActorMemory: Projector = (session, { type, data, at }) => {
  const { ref, identity } = session;
  if (type !== 'doc.projection_generated' || !['operator', 'federal'].includes(identity.audience)) return [];
  const subjectId = identity.subject?.id;
  const row = { actor_id: identity.actor, closed_at: at, session_id: ref.id, subject_id: subjectId };
  const closed = { table: 'actor_sessions', row };
  const text = citeThenClaim(data.claims);
  if (!text) return [closed];
  const summary = insertsOf(
    withPrivateValues<Memory>(session, {
      id: SUMMARY_ID_PREFIX + ref.id,
      scope: { ...summaryScope(identity.actor), subjectId },
      class: 'working',
      kind: 'fact',
      status: 'active',
      source: { type: 'harness', sessionId: ref.id },
      text,
      writtenAt: at,
      position: Date.parse(at) * 1000,
    }),
  );
  return [closed, ...summary];
};

function summaryOf({ source, scope, writtenAt, text }: Memory): CloseSummary {
  const sessionId = must(source.sessionId, 'session of a summary');
  return { sessionId, subjectId: scope.subjectId ?? null, closedAt: writtenAt, text };
}

export async function workingMemoryOf(store: TenantScope, actorId: string): Promise<CloseSummary[]> {
  const latest = await readWhere(store, "scope = $2 and status = 'active' order by position desc, id desc limit $3", [
    scopeDigest(summaryScope(actorId)),
    ACTOR_LIMITS.workingMemory,
  ]);
  return latest.map(({ memory }) => summaryOf(memory));
}

/** Best first, among all of the actor's summaries. */
export async function searchSummaries(engine: MemoryEngine, actor: Actor, { query, limit = 10 }: ArchiveSearch) {
  const found = await engine.recall(actor.tenant, { query, limit, scopes: [summaryScope(actor.id)], planes: 'all' });
  return found.map(summaryOf);
}
