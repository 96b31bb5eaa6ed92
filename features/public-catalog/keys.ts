import { randomBytes } from 'node:crypto';
import type { Page } from '../../core/types/resources.ts';
import { type Database, toPage } from '../../store/database.ts';
import { sha256 } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { type AuditedCall, type DeveloperKey, PLANS, type Terms } from './plans.ts';

function columnsOf({ plan, quota, rate }: Terms) {
  const { callsPerMonth, callsPerMinute, documentsPerHour } = PLANS[plan];
  return [plan, quota ?? callsPerMonth, rate ?? callsPerMinute, documentsPerHour];
}

/** Developers' keys, as the database's owner manages them. Only a key's hash is stored. */
export function createDeveloperKeys(database: Database) {
  async function list(id?: string): Promise<DeveloperKey[]> {
    const rows = await database.query<Omit<DeveloperKey, 'createdAt'> & { createdAt: Date }>(
      `select id, developer, plan, status, suspended_for as "suspendedFor", calls_per_month as "callsPerMonth",
         calls_per_minute as "callsPerMinute", documents_per_hour as "documentsPerHour", created_at as "createdAt",
         coalesce(used.months, '{}') as usage, coalesce(used.latest, 0)::integer as "callsThisMonth"
       from bridle.public_keys, lateral (
         select json_object_agg(month, tools) as months,
           sum(calls) filter (where month = to_char(now() at time zone 'UTC', 'YYYY-MM')) as latest
         from (
           select month, json_object_agg(tool, calls) as tools, sum(calls) as calls from bridle.public_usage
           where key_id = id group by month order by month
         ) by_month
       ) used
       where $1::text is null or id = $1 order by created_at, id`,
      [id ?? null],
    );
    return rows.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() }));
  }

  async function get(id: string): Promise<DeveloperKey> {
    const [key] = await list(id);
    if (!key) throw new BridleError('not_found', `There is no public key ${id}`);
    return key;
  }

  async function change(id: string, assignments: string, values: unknown[] = []): Promise<DeveloperKey> {
    await database.query(`update bridle.public_keys set ${assignments} where id = $1 and status <> 'revoked'`, [
      id,
      ...values,
    ]);
    return get(id);
  }

  function unlessRevoked(key: DeveloperKey): DeveloperKey {
    if (key.status !== 'revoked') return key;
    throw new BridleError('invalid_request', `${key.id} is revoked, which is final. Create a new key`);
  }

  return {
    list: () => list(),

    async create(developer: string, terms: Terms): Promise<DeveloperKey & { key: string }> {
      const id = `pub_${randomBytes(6).toString('hex')}`;
      const key = `brp_${randomBytes(24).toString('base64url')}`;
      await database.query(
        `insert into bridle.public_keys (id, key_hash, developer, plan, calls_per_month, calls_per_minute, documents_per_hour)
         values ($1, $2, $3, $4, $5, $6, $7)`,
        [id, sha256(key), developer, ...columnsOf(terms)],
      );
      return { ...(await get(id)), key };
    },

    async setTerms(id: string, terms: Terms) {
      const assignments = 'plan = $2, calls_per_month = $3, calls_per_minute = $4, documents_per_hour = $5';
      return unlessRevoked(await change(id, assignments, columnsOf(terms)));
    },

    revoke: (id: string) => change(id, "status = 'revoked'"),

    /** Lifts a suspension, and starts the counts that led to it afresh. */
    reinstate: async (id: string) =>
      unlessRevoked(await change(id, "status = 'active', suspended_for = null, hour_ends = 'epoch'")),

    /** Newest first. */
    async calls(id: string, { limit, cursor }: { limit: number; cursor?: number }): Promise<Page<AuditedCall>> {
      await get(id);
      const rows = await database.query<Omit<AuditedCall, 'at'> & { cursor: string; at: Date }>(
        `select id::text as cursor, at, tool, args, outcome, documents from bridle.public_calls
         where key_id = $1 and ($2::bigint is null or id < $2) order by id desc limit $3`,
        [id, cursor ?? null, limit + 1],
      );
      return toPage(
        rows,
        limit,
        (row) => row.cursor,
        ({ cursor: _, at, ...call }) => ({ at: at.toISOString(), ...call }),
      );
    },
  };
}

export type DeveloperKeys = ReturnType<typeof createDeveloperKeys>;
