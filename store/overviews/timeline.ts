import type { Page } from '../../core/types/resources.ts';
import { type Mark, OVERVIEW_LIMITS } from '../../resources/overviews.ts';
import { type TenantScope, toPage } from '../database.ts';

/** SQL for the body of the row of `events` that has this alias. */
export const bodyOf = (event: string) => `(
  select content from bridle.operational_memory
  where tenant = $1 and kind = 'body' and id = ${event}.session_id || '/' || ${event}.seq
)`;

const BODY = `${bodyOf('e')}::json`;

/** The long bodies, which are those of results and of a model's answers, are never read. */
const EXCERPT = `case
  when type in ('agent.message_received', 'agent.replied', 'agent.person_replied', 'agent.fallback_sent')
    or type in ('agent.a2a_sent', 'agent.a2a_received') then ${BODY}->>'text'
  when type in ('agent.tool_called', 'openclaw.action_requested', 'openclaw.action_revised') then ${BODY}->>'args'
  when type in (
    'agent.tool_failed', 'agent.model_failed', 'agent.tool_refused', 'agent.escalated', 'openclaw.action_held',
    'agent.tool_dead_lettered', 'agent.model_dead_lettered', 'agent.a2a_failed'
  ) then ${BODY}->>'detail'
  when type = 'agent.judged' then coalesce(${BODY}->>'answer', 'No answer. ' || (${BODY}->>'detail'))
  when type = 'agent.verification_failed' then ${BODY}->>'correction'
  when type = 'agent.context_primed'
    then (select string_agg(memory->>'text', ' · ') from json_array_elements(${BODY}->'memories') memory)
end`;

export async function readMarks(
  scope: TenantScope,
  sessionId: string,
  after: number,
  limit: number,
): Promise<Page<Mark>> {
  const rows = await scope.query<Omit<Mark, 'at'> & { at: Date }>(
    `select seq, type, at, source, codes, left(${EXCERPT}, ${OVERVIEW_LIMITS.excerptChars}) as excerpt
     from bridle.events e where tenant = $1 and session_id = $2 and seq > $3 and seq <= $3 + $4 order by seq`,
    [sessionId, after, limit + 1],
  );
  return toPage(
    rows,
    limit,
    ({ seq }) => String(seq),
    (row) => ({ ...row, at: row.at.toISOString() }) as Mark,
  );
}
