import {
  type Amounts,
  type CapScope,
  type Caps,
  NOTHING,
  partyOf,
  plus,
  poolEntry,
  type SpendMove,
} from '../core/types/budget.ts';
import type { TenantScope } from './database.ts';
import { addVersion, getKnowledge } from './knowledge.ts';

/** A commit that carries this is refused if it would take the party's spend for the day past `max`. */
export interface SpendLimit {
  day: string;
  party: string;
  max: Caps;
}

/** What `bridle.overspends` and `bridle.add_spend` take: one row for each day and party. */
export function spendRows(moves: SpendMove[], subjectId: string | undefined, limits: SpendLimit[] = []) {
  const parties = subjectId === undefined ? [partyOf()] : [partyOf(), partyOf(subjectId)];
  return [...new Set(moves.map(({ day }) => day))].flatMap((day) => {
    const ofDay = moves.filter((move) => move.day === day);
    const sum = (part: 'used' | 'held') => ofDay.reduce((total, move) => plus(total, move[part]), NOTHING);
    const [used, held] = [sum('used'), sum('held')];
    return parties.map((party) => {
      const max = limits.find((limit) => limit.day === day && limit.party === party)?.max;
      return {
        ...{ day, party, usd: used.usd, tokens: used.tokens, steps: used.steps, time_ms: used.timeMs },
        ...{ held_usd: held.usd, held_tokens: held.tokens, held_until: ofDay.at(-1)?.until },
        ...(max && { max_usd: max.usd, max_tokens: max.tokens, max_steps: max.steps, max_time_ms: max.timeMs }),
      };
    });
  });
}
export type SpendRow = ReturnType<typeof spendRows>[number];

/** The row that adds the same moves to a session's pool, if it has one. */
export function poolRows(moves: SpendMove[], pool: string | undefined, limits: SpendLimit[] = []): SpendRow[] {
  if (pool === undefined) return [];
  const { day, party } = poolEntry(pool);
  const ofPool = limits.filter((limit) => limit.party === party).map(({ max }) => ({ day, party: partyOf(), max }));
  const undated = moves.map((move) => ({ ...move, day }));
  return spendRows(undated, undefined, ofPool).map((row) => ({ ...row, party }));
}

/** Adds to the tenant's day outside any session. False, and nothing is added, if that would pass a limit. */
export function moveSpend(
  scope: TenantScope,
  holder: string,
  move: SpendMove,
  limits?: SpendLimit[],
): Promise<boolean> {
  return chargeSpend(scope, spendRows([move], undefined, limits), holder);
}

/**
 * For spend that no stored event accounts for. It is also put on record, as a rebuild would otherwise lose it. Nobody
 * settles for such a caller if its process dies, so what it holds is kept under `holder`, a UUID, and lapses by itself.
 */
export async function chargeSpend(scope: TenantScope, rows: SpendRow[], holder?: string): Promise<boolean> {
  const [row] = await scope.query<{ moved: boolean }>(
    `with charged as (
       insert into bridle.operational_memory (tenant, kind, id, content)
       select $1, 'charge', gen_random_uuid(), $2 where bridle.move_spend($1, $2::text::jsonb) returning true as moved
     ), held as (
       insert into bridle.holds as own
       select $1, day, party, $3::uuid, held_usd, held_tokens, held_until
       from charged, jsonb_populate_recordset(null::bridle.spend_move, $2::text::jsonb) where $3::uuid is not null
       on conflict (tenant, day, party, holder) do update
       set usd = own.usd + excluded.usd, tokens = own.tokens + excluded.tokens, until = greatest(own.until, excluded.until)
     ), settled as (
       delete from bridle.holds using charged where tenant = $1 and holder <> $3::uuid and usd = 0 and tokens = 0
     )
     select moved from charged`,
    [JSON.stringify(rows), holder ?? null],
  );
  return row?.moved === true;
}

export interface DaySpend {
  spent: Amounts;
  /** Reserved by attempts that may still be running. A reservation that has lapsed counts as `spent`. */
  held: Amounts;
  raised: Caps;
}

interface Raise {
  caps: Caps;
  actor: string;
  reason?: string;
}

const LAPSED = "now() - interval '1 minute'";

export async function readSpend(scope: TenantScope, day: string, party: string): Promise<DaySpend> {
  const [[row], raise] = await Promise.all([
    scope.query<{ used: Amounts; held: Amounts | null }>(
      `select json_build_object('usd', usd, 'tokens', tokens, 'steps', steps, 'timeMs', time_ms) as used,
         case when held_until > ${LAPSED} then
           json_build_object('usd', held_usd - lost_usd, 'tokens', held_tokens - lost_tokens, 'steps', 0, 'timeMs', 0)
         end as held
       from bridle.spend, (
         select coalesce(sum(usd), 0) as lost_usd, coalesce(sum(tokens), 0) as lost_tokens from bridle.holds
         where tenant = $1 and day = $2::text::date and party = $3 and until <= ${LAPSED}
       ) lost where tenant = $1 and day = $2::text::date and party = $3`,
      [day, party],
    ),
    getKnowledge<Raise>(scope, 'budget', `${day}/${party}`),
  ]);
  const held = row?.held ?? NOTHING;
  return { spent: plus(row?.used ?? NOTHING, held, -1), held, raised: raise?.caps ?? {} };
}

/** Each raise is a new version, so who raised what is kept. */
export function raiseCaps(scope: TenantScope, day: string, party: string, raise: Raise): Promise<void> {
  return addVersion(scope, 'budget', `${day}/${party}`, raise);
}

export async function readPool(scope: TenantScope, pool: string) {
  const { day, party } = poolEntry(pool);
  const { spent, held, raised: caps } = await readSpend(scope, day, party);
  return { scope: 'pool', party, caps, spent, held } as const;
}

/** These replace the pool's caps, and bind each call that is reserved from now on. */
export function setPoolCaps(scope: TenantScope, pool: string, caps: Caps, actor: string): Promise<void> {
  const { day, party } = poolEntry(pool);
  return raiseCaps(scope, day, party, { caps, actor });
}

export async function pausedSessions(scope: TenantScope, by: CapScope, subjectId?: string): Promise<string[]> {
  const rows = await scope.query<{ id: string }>(
    `select id from bridle.sessions where tenant = $1 and status = 'suspended'
       and summary -> 'exhausted' ->> 'scope' = $2 and ($3::text is null or subject_id = $3) order by id`,
    [by, subjectId ?? null],
  );
  return rows.map(({ id }) => id);
}
