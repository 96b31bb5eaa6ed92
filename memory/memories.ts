import { digestOf } from '../core/digest.ts';
import type { TenantAudience } from '../core/identity.ts';
import type { RecalledMemory } from '../core/resources.ts';
import { cleanText } from '../core/text.ts';
import type { TenantScope } from '../store/database.ts';

export interface Memory {
  kind: RecalledMemory['kind'];
  text: string;
  ref?: string;
  /** What a procedure has answered. Recall matches on these as well as the text. */
  tasks?: string[];
  thread?: string;
  speaker?: string;
  at?: string;
  /** The turn that it was learned from. Absent if it came through the API. */
  source?: { sessionId: string; turnId: string };
  /** The latest turns whose reply cited it. */
  citedIn?: string[];
}

/** Who can recall a memory. Nothing is recalled across scopes. */
export interface MemoryScope {
  name: string;
  subjectId?: string;
}

export const DEFAULT_SPACE = 'default';

/** What staff write for their own sessions is not shown to customers. */
export function primedSpace(audience: TenantAudience): string {
  return audience === 'customer' ? 'customer' : DEFAULT_SPACE;
}

export function spaceScope(space = DEFAULT_SPACE): MemoryScope {
  return { name: `space:${space}` };
}

/** The same memory gets the same id, so writing it twice keeps one. */
export function memoryId(scope: MemoryScope, memory: Memory): string {
  const { kind, text, thread, speaker, at, ref } = memory;
  return `mem_${digestOf([scope.name, ref ?? [kind, text, thread, speaker, at]]).slice(0, 24)}`;
}

export async function readMemories(store: TenantScope, ids: string[]): Promise<Map<string, Memory>> {
  if (ids.length === 0) return new Map();
  const rows = await store.query<{ id: string; content: string }>(
    "select id, content from bridle.operational_memory where tenant = $1 and kind = 'memory' and id = any($2::text[])",
    [ids],
  );
  return new Map(rows.map(({ id, content }) => [id, JSON.parse(content)]));
}

const MAX_TASKS = 20;

/** Writes memories and gives their ids. A procedure that is already known gains the new tasks. */
export async function remember(store: TenantScope, scope: MemoryScope, memories: Memory[]): Promise<string[]> {
  const entries = memories.map((memory) => ({ id: memoryId(scope, memory), memory }));
  const procedures = entries.filter(({ memory }) => memory.kind === 'procedure').map(({ id }) => id);
  const known = await readMemories(store, procedures);
  const changed = new Map<string, Memory>();
  for (const { id, memory } of entries) {
    const before = changed.get(id) ?? known.get(id);
    if (before?.text !== memory.text || !memory.tasks) changed.set(id, memory);
    else if (memory.tasks.some((task) => !before.tasks?.includes(task))) {
      changed.set(id, { ...before, tasks: [...new Set([...(before.tasks ?? []), ...memory.tasks])].slice(-MAX_TASKS) });
    }
  }
  if (changed.size > 0) {
    const rows = [...changed].map(([id, memory]) => ({
      id,
      content: JSON.stringify(memory),
      words: cleanText([memory.speaker, memory.text, ...(memory.tasks ?? [])].join('\n')),
    }));
    await store.query(
      `with given as (
         select * from json_to_recordset($2::text::json) as given (id text, content text, words text) order by id
       ), stored as (
         insert into bridle.operational_memory (tenant, kind, id, subject_id, content)
         select $1, 'memory', id, $4, content from given
         on conflict (tenant, kind, id) do update set content = excluded.content
       )
       insert into bridle.memory_index (tenant, id, scope, words) select $1, id, $3, words from given
       on conflict (tenant, id) do update set words = excluded.words`,
      [JSON.stringify(rows), scope.name, scope.subjectId ?? null],
    );
  }
  return entries.map(({ id }) => id);
}

const MAX_CITATIONS = 20;

/** Feedback: notes that a verified reply cited these memories. Repeating it for a turn changes nothing. */
export async function noteCited(store: TenantScope, ids: string[], turnId: string): Promise<void> {
  for (const [id, memory] of await readMemories(store, ids)) {
    const citedIn = [...new Set([...(memory.citedIn ?? []), turnId])].slice(-MAX_CITATIONS);
    await store.query(
      `update bridle.operational_memory set content = jsonb_set(content::jsonb, '{citedIn}', $3::text::jsonb)::text
       where tenant = $1 and kind = 'memory' and id = $2`,
      [id, JSON.stringify(citedIn)],
    );
  }
}

const QUERY_CHARS = 2000;

/** Memories that share any word with the query, best first. Having been cited adds up to a tenth to the score. */
export async function recall(
  store: TenantScope,
  scopes: MemoryScope[],
  query: string,
  limit: number,
): Promise<RecalledMemory[]> {
  const rows = await store.query<{ id: string; rank: number; matched: string[]; content: string }>(
    `with query as (
       select words, replace(plainto_tsquery('english', $3)::text, ' & ', ' | ')::tsquery as any_word
       from tsvector_to_array(to_tsvector('english', $3)) words where cardinality(words) > 0
     ), best as (
       select id, terms, query.words, ts_rank(terms, any_word, 1) as rank from bridle.memory_index, query
       where tenant = $1 and scope = any($2::text[]) and terms @@ any_word
       order by rank desc, id limit $4
     )
     select best.id, rank, content,
       array(select unnest(words) intersect select unnest(tsvector_to_array(terms)) order by 1) as matched
     from best join bridle.operational_memory stored
       on stored.tenant = $1 and stored.kind = 'memory' and stored.id = best.id`,
    [scopes.map(({ name }) => name), cleanText(query.slice(0, QUERY_CHARS)), limit * 2],
  );
  return rows
    .map(({ id, rank, matched, content }) => {
      const { kind, text, ref, citedIn = [] }: Memory = JSON.parse(content);
      const cited = citedIn.length > 0 ? `; cited in ${citedIn.length} verified replies` : '';
      const score = rank * (1 + citedIn.length / MAX_CITATIONS / 10);
      return { id, ref: ref ?? null, kind, text, score, why: `matches ${matched.join(', ')}${cited}` };
    })
    .sort((a, b) => b.score - a.score || (a.id < b.id ? -1 : 1))
    .slice(0, limit);
}
