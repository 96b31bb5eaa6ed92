import { encodeTime } from 'ulid';
import type { z } from 'zod';
import { OVERVIEW_LIMITS, type TrendPoint, type trendQuery } from '../../resources/overviews.ts';
import type { TenantScope } from '../database.ts';

const { sessionsInTrend, pointsInTrend } = OVERVIEW_LIMITS;

const lastOf = (type: string, condition = 'true') =>
  `coalesce(max(seq) filter (where type = 'agent.${type}' and ${condition}), 0)`;

/** Of the session `sampled`. A later rating replaces an earlier one. */
const TURNS = `
  select count(*) filter (where has_begun) as tasks, count(*) filter (where has_procedure) as "byProcedure",
    count(*) filter (where is_verified and not is_rated_down) as "answeredWell"
  from (
    select ${lastOf('turn.started')} > 0 as has_begun,
      ${lastOf('leads_followed', "codes->>'procedure' is not null")} > ${lastOf('procedure_missed')} as has_procedure,
      ${lastOf('replied', "codes->>'verified' = 'true'")} > 0 as is_verified,
      ${lastOf('feedback_received', "codes->>'rating' = 'down'")} >
        ${lastOf('feedback_received', "codes->>'rating' = 'up'")} as is_rated_down
    from bridle.events
    where session_id = sampled.id and type in (
      'agent.turn.started', 'agent.leads_followed', 'agent.procedure_missed', 'agent.replied', 'agent.feedback_received'
    ) group by codes->>'turnId'
  ) turns`;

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
       select id, summary, counted.*, (
         select coalesce(sum((codes->>'costUsd')::float8), 0) from bridle.events
         where session_id = sampled.id and type = 'agent.child_returned'
       ) as of_children
       from sampled, lateral (${TURNS}) counted where ${used('modelCalls')} > 0
     )
     select min(summary->>'startedAt') as "from", max(summary->>'startedAt') as "to", sum(tasks)::integer as tasks,
       ${['modelCalls', 'toolCalls', 'unpricedCalls'].map((name) => `${perTask(used(name))} as "${name}"`)},
       ${['byProcedure', 'answeredWell'].map((name) => `${perTask(`"${name}"`)} as "${name}"`)},
       ${perTask(`${used('costUsd')} - of_children`)} as "costUsd",
       ${perTask(`${used('inputTokens')} + ${used('outputTokens')}`)} as tokens
     from (select *, ntile(${pointsInTrend}) over (order by id) as point from worked where tasks > 0) grouped
     group by point order by point`,
    [encodeTime(Date.now() - days * 86_400_000), agent ?? null],
  );
}
