import { must } from '../../core/session/state.ts';
import { partyOf } from '../../core/types/budget.ts';
import type { TenantScope } from '../../store/database.ts';
import type { Projector } from '../../store/projections.ts';
import { labelOf } from './bundle.ts';
import type { VersionName } from './history.ts';
import { outcomeOf } from './production.ts';
import { loadedIn } from './rules.ts';
import type { ProductionScore } from './views.ts';

const SESSIONS_SCORED = 500;
const OUTCOMES_READ = 20_000;

export const projectSkillOutcomes: Projector = (session, event) => {
  const found = outcomeOf(session, event);
  if (!found) return [];
  const { turn, outcome } = found;
  const party = partyOf(session.identity.subject?.id) || session.ref.id;
  const row = { at: event.at, session_id: session.ref.id, seq: event.seq, party, turn_id: turn.id, outcome };
  return (loadedIn(session).get(turn.id) ?? []).map((skill) => ({
    table: 'skill_outcomes',
    row: { ...row, skill: labelOf(skill) },
  }));
};

/** Of each party's latest session, so that no one customer can sink a version. A turn's last rating stands. */
export async function readProductionScore(
  scope: TenantScope,
  skill: VersionName,
  since?: string,
): Promise<ProductionScore> {
  const [row] = await scope.query<Omit<ProductionScore, 'score'> & { good: number }>(
    `with recent as (
       select * from bridle.skill_outcomes where tenant = $1 and skill = $2 and at >= $3::text::timestamptz
       order by at desc limit ${OUTCOMES_READ}
     ), counted as (
       select distinct on (session_id, turn_id, outcome in ('up', 'down')) * from recent
       order by session_id, turn_id, outcome in ('up', 'down'), seq desc
     ), by_party as (
       select distinct on (party) max(at) as at, array_agg(outcome) as outcomes from counted
       group by party, session_id order by party, session_id desc
     )
     select count(*)::int as sessions,
       count(*) filter (where not outcomes && '{failed,unverified,down}')::int as good,
       count(*) filter (where 'failed' = any(outcomes))::int as failed,
       count(*) filter (where 'unverified' = any(outcomes))::int as unverified,
       count(*) filter (where 'up' = any(outcomes))::int as "ratedUp",
       count(*) filter (where 'down' = any(outcomes))::int as "ratedDown"
     from (select * from by_party order by at desc limit ${SESSIONS_SCORED}) latest`,
    [labelOf(skill), since ?? '-infinity'],
  );
  const { good, ...counts } = must(row, 'counts');
  return { ...counts, score: counts.sessions > 0 ? good / counts.sessions : null };
}
