import type { z } from 'zod';
import type { Page, SessionSummary } from '../../core/types/resources.ts';
import { type FoundSession, OVERVIEW_LIMITS, type sessionSearch } from '../../resources/overviews.ts';
import type { TenantScope } from '../database.ts';
import { bodyOf } from './timeline.ts';

const { excerptChars, sessionsPerSearch } = OVERVIEW_LIMITS;

const MESSAGES = "'agent.message_received', 'agent.a2a_received'";

const bodiesOf = (types: string) => `
  select ${bodyOf('e')}::json as body from bridle.events e
  where e.tenant = $1 and e.session_id = s.id and e.type in (${types})`;

/** A shorter term, such as `c1`, is in many a session's id by chance. */
const ID_FRAGMENT_CHARS = 5;

/** All of a session that a search looks at but its id, in lower case. */
const SEARCHED = `lower(concat_ws(E'\\n', s.subject_id, s.summary->>'actor', (
  select string_agg(concat_ws(E'\\n', said.text, (
    select string_agg(file->>'name', E'\\n') from json_array_elements(said.attachments) file
  )), E'\\n')
  from (${bodiesOf(`${MESSAGES}, 'agent.replied', 'agent.person_replied'`)}) bodies,
    json_to_record(body) as said (text text, attachments json)
)) collate "default")`;

/** Its words, and its "quoted phrases". */
const termsOf = (query: string) => [...query.matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => phrase ?? word);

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
       select left(body->>'text', ${excerptChars}) from (${bodiesOf(MESSAGES)} order by e.seq limit 1) first
     ) as opening
     from (select id, subject_id, summary ${candidates} limit $9) s
     where $7::text[] is null or (
       select bool_and(
         strpos(searched, lower(term)) > 0 or (length(term) >= ${ID_FRAGMENT_CHARS} and strpos(s.id, upper(term)) > 0)
       )
       from (select ${SEARCHED} as searched offset 0) whole, unnest($7::text[]) term
     )
     order by id desc limit $8`,
    [...filter, query ? termsOf(query) : null, limit + 1, query ? sessionsPerSearch : limit + 1],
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

/** Which of these sessions are the tenant's, whether each has ever had something to review or undo, and which it follows. */
export function ownSessions(scope: TenantScope, ids: string[]) {
  return scope.query<{ id: string; reviewed: boolean; follows: string | null }>(
    `select id, substring(request_key from '^after:(.*)') as follows, (request_key like 'undo:%') is true
       or exists (select from bridle.review_items where session_id = sessions.id) as reviewed
     from bridle.sessions where tenant = $1 and id = any(string_to_array($2, ' '))`,
    [ids.join(' ')],
  );
}
