import { encodeTime } from 'ulid';
import type { z } from 'zod';
import type { Page, SessionSummary } from '../../core/types/resources.ts';
import {
  type FoundSession,
  OVERVIEW_LIMITS,
  type sessionSearch,
  type TrendPoint,
  type trendQuery,
} from '../../resources/overviews.ts';
import type { TenantScope } from '../database.ts';
import { bodyOf } from './timeline.ts';

const { excerptChars, sessionsPerSearch, sessionsInTrend, pointsInTrend } = OVERVIEW_LIMITS;

const textsOf = (types: string) => `
  select ${bodyOf('e')}::json->>'text' as text from bridle.events e
  where e.tenant = $1 and e.session_id = s.id and e.type in (${types})`;

/**
 * Newest first. Text has no index, which would slow every commit, so one request reads a bounded number of sessions:
 * a page may be short, or empty, and still have a `next`.
 */
export async function searchSessions(
  scope: TenantScope,
  { limit, cursor, status, agent, subjectId, audience, query }: z.output<typeof sessionSearch>,
): Promise<Page<FoundSession>> {
  const candidates = `
    from bridle.sessions
    where tenant = $1 and ($2::text is null or id < $2) and ($3::text is null or status = $3)
      and ($4::text is null or agent = $4) and ($5::text is null or subject_id = $5)
      and ($6::text is null or audience = $6)
    order by id desc`;
  const filter = [cursor, status, agent, subjectId, audience].map((value) => value ?? null);
  const rows = await scope.query<{ summary: SessionSummary; opening: string | null }>(
    `select summary, (
       select left(text, ${excerptChars}) from (${textsOf("'agent.message_received', 'agent.a2a_received'")} order by e.seq limit 1) first
     ) as opening
     from (select id, subject_id, summary ${candidates} limit $9) s
     where $7::text is null
       or strpos(lower(concat_ws(' ', id, subject_id, summary->>'actor') collate "default"), lower($7)) > 0
       or exists (
         select from (${textsOf("'agent.message_received', 'agent.a2a_received', 'agent.replied', 'agent.person_replied'")} offset 0) said
         where strpos(lower(text), lower($7)) > 0
       )
     order by id desc limit $8`,
    [...filter, query ?? null, limit + 1, query ? sessionsPerSearch : limit + 1],
  );
  const items = rows.slice(0, limit).map(({ summary, opening }) => ({ ...summary, opening }));
  if (rows.length > limit) return { items, next: items.at(-1)?.id ?? null };
  if (!query) return { items, next: null };
  const [lastRead, unread] = await scope.query<{ id: string }>(
    `select id ${candidates} offset ${sessionsPerSearch - 1} limit 2`,
    filter,
  );
  return { items, next: lastRead && unread ? lastRead.id : null };
}

/**
 * Sessions in the order of their start, in groups of equal size. Of more than the limit, an even sample. A child is a
 * session of its own here, so its cost is taken out of its parent's.
 */
export async function readTrend(
  scope: TenantScope,
  { days, agent }: z.output<typeof trendQuery>,
): Promise<TrendPoint[]> {
  const perTask = (sum: string) => `sum(${sum}) / sum(tasks)::float8`;
  const used = (name: string) => `(summary->'usage'->>'${name}')::float8`;
  return scope.query<TrendPoint>(
    `with sampled as materialized (
       select id, (select summary from bridle.sessions where id = chosen.id) from (
         select id from bridle.sessions where tenant = $1 and id >= $2 and ($3::text is null or agent = $3)
         order by hashtext(id) limit ${sessionsInTrend}
       ) chosen
     ), worked as materialized (
       select id, summary, (
         select count(*) from bridle.events where session_id = sampled.id and type = 'agent.turn.started'
       ) as tasks, (
         select coalesce(sum((codes->>'costUsd')::float8), 0) from bridle.events
         where session_id = sampled.id and type = 'agent.child_returned'
       ) as of_children
       from sampled where ${used('modelCalls')} > 0
     )
     select min(summary->>'startedAt') as "from", max(summary->>'startedAt') as "to", sum(tasks)::integer as tasks,
       ${['modelCalls', 'toolCalls', 'unpricedCalls'].map((name) => `${perTask(used(name))} as "${name}"`)},
       ${perTask(`${used('costUsd')} - of_children`)} as "costUsd",
       ${perTask(`${used('inputTokens')} + ${used('outputTokens')}`)} as tokens
     from (select *, ntile(${pointsInTrend}) over (order by id) as point from worked where tasks > 0) grouped
     group by point order by point`,
    [encodeTime(Date.now() - days * 86_400_000), agent ?? null],
  );
}

/** Which of these sessions are the tenant's, and whether each has ever had something to review or undo. */
export function ownSessions(scope: TenantScope, ids: string[]) {
  return scope.query<{ id: string; reviewed: boolean }>(
    `select id, (request_key like 'undo:%') is true
       or exists (select from bridle.review_items where session_id = sessions.id) as reviewed
     from bridle.sessions where tenant = $1 and id = any(string_to_array($2, ' '))`,
    [ids.join(' ')],
  );
}
