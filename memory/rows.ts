// A memory as the database holds it.

import type { MemoryVersion } from '../resources/memory.ts';
import { type TenantScope, toPage } from '../store/database.ts';
import { IS_LISTED } from '../store/migrations/001-memory.ts';
import type { Insert } from '../store/projections.ts';
import { sha256 } from '../values/digest.ts';
import type { Memory, MemoryFilter, MemoryScope } from './engine.ts';
import { spaceOf } from './spaces.ts';
import { dueAt } from './upkeep.ts';

/** Joins `memory_index indexed` to its content. The offset keeps the planner from reading every memory to do so. */
export const CONTENT = `lateral (
  select content from bridle.operational_memory where tenant = indexed.tenant and kind = 'memory' and id = indexed.id
  offset 0
) stored on true`;

/** The index holds only a digest, because a key may name a subject and the index outlives an erasure by a day. */
export function scopeDigest({ key }: MemoryScope): string {
  return sha256(key).slice(0, 32);
}

/** All that `memory_index` derives from a memory. */
export function indexRowOf(memory: Memory) {
  const { id, scope, position, kind, status, provides, dependsOn } = memory;
  return {
    id,
    scope: scopeDigest(scope),
    in_space: spaceOf(scope) !== null,
    position,
    kind,
    status,
    subject_id: scope.subjectId,
    actor_id: scope.actorId,
    provides: status === 'active' ? provides : undefined,
    depends_on: status === 'active' ? dependsOn : undefined,
    due_at: dueAt(memory)?.toISOString(),
  };
}

/** The rows of a new memory, for a projector. Every process sees it once they are committed. */
export function insertsOf(memory: Memory): Insert[] {
  const row = { kind: 'memory', id: memory.id, subject_id: memory.scope.subjectId, content: JSON.stringify(memory) };
  return [
    { table: 'operational_memory', row },
    { table: 'memory_index', row: indexRowOf(memory) },
  ];
}

export interface Stored {
  memory: Memory;
  /** Differs after every write. */
  revision: string;
  /** Its id on an AWM server. */
  engram: string | null;
}

export async function readWhere(store: TenantScope, condition: string, params: unknown[]): Promise<Stored[]> {
  const rows = await store.query<Omit<Stored, 'memory'> & { content: string }>(
    `select content, engram, changed::text as revision from bridle.memory_index indexed join ${CONTENT}
     where tenant = $1 and ${condition}`,
    params,
  );
  return rows.map(({ content, ...rest }) => ({ memory: JSON.parse(content), ...rest }));
}

export function versionId(id: string, version: number): string {
  return `${id}/${String(version).padStart(9, '0')}`;
}

export async function readWithHistory(store: TenantScope, id: string) {
  const rows = await store.query<{ kind: string; content: string }>(
    `select kind, content from bridle.operational_memory
     where tenant = $1 and (kind = 'memory' and id = $2 or kind = 'memory_version' and id > $3 and id < $4)
     order by kind, id desc`,
    [id, `${id}/`, `${id}0`],
  );
  const [current, ...versions] = rows;
  if (current?.kind !== 'memory') return undefined;
  const history = versions.map(({ content }): MemoryVersion => JSON.parse(content));
  return { ...(JSON.parse(current.content) as Memory), history };
}

export async function listMemories(store: TenantScope, filter: MemoryFilter) {
  const { scope, subjectId, actorId, kind, status, onlyFor, limit, cursor = '0_' } = filter;
  const [, position, id] = /^(\d+)_(.*)$/.exec(cursor) ?? [];
  const rows = await store.query<{ content: string }>(
    `select content from (
       select * from bridle.memory_index
       where tenant = $1 and (position, id) > ($2::bigint, $3::text) and status <> 'erased'
         and ($4::text is null or in_space or actor_id = $4)
         and ($5::text is null or scope = $5) and ($6::text is null or subject_id = $6)
         and ($7::text is null or actor_id = $7) and ($8::text is null or kind = $8)
         and ($9::text is null or status = $9) and ${IS_LISTED}
       order by position, id limit $10
     ) indexed join ${CONTENT} order by position, id`,
    [position, id, onlyFor, scope && scopeDigest(scope), subjectId, actorId, kind, status, limit + 1],
  );
  const memories = rows.map(({ content }): Memory => JSON.parse(content));
  return toPage(
    memories,
    limit,
    (memory) => `${memory.position}_${memory.id}`,
    (memory) => memory,
  );
}

/** Deletes the memories whose row in the index meets the condition, and gives their ids. */
export async function eraseWhere(store: TenantScope, condition: string, params: unknown[]): Promise<string[]> {
  const [row] = await store.query<{ ids: string[] }>(
    `select bridle.erase_memories($1, array(select id from bridle.memory_index where tenant = $1 and ${condition})) as ids`,
    params,
  );
  return row?.ids ?? [];
}

/** For `eraseWhere`: private memories and those of the audit trail, of which any version came from the sessions in $2. */
export const LEARNED_IN_SESSIONS = `(subject_id is not null or actor_id is not null or kind = 'audit') and id in (
  select split_part(id, '/', 1) from bridle.operational_memory
  where tenant = $1 and kind in ('memory', 'memory_version') 
    and exists (select from regexp_matches(content, '"sessionId":"(\\w+)"', 'g') found where found[1] = any($2))
)`;

export async function scopesHolding(store: TenantScope, ids: string[]): Promise<string[]> {
  const rows = await store.query<{ scope: string }>(
    'select distinct scope from bridle.memory_index where tenant = $1 and id = any($2)',
    [ids],
  );
  return rows.map(({ scope }) => scope);
}

/** Whatever their scope or status, each with its history. */
export async function memoriesOfSubject(store: TenantScope, subjectId: string) {
  const memories = [];
  for (const { memory } of await readWhere(store, 'subject_id = $2 order by position, id', [subjectId])) {
    memories.push((memory.versions && (await readWithHistory(store, memory.id))) || { ...memory, history: [] });
  }
  return memories;
}
