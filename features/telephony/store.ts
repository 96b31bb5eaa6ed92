import type { SessionRef } from '../../core/types/identity.ts';
import { type Database, scopeTo, type TenantScope } from '../../store/database.ts';
import { addVersion } from '../../store/knowledge.ts';
import { digestOf } from '../../values/digest.ts';

export interface Outgoing extends SessionRef {
  seq: number;
}

/** This spans tenants. */
export function createSmsOutbox(database: Database) {
  return {
    /** Holds the oldest of each session, so that its texts leave in order. */
    claim: (room: number, holdMs: number) =>
      database.query<Outgoing>(
        `with due as materialized (
           select session_id, seq from bridle.sms_outbox o
           where due_at <= now()
             and not exists (select from bridle.sms_outbox where session_id = o.session_id and seq < o.seq)
           order by due_at limit $1 for update skip locked
         )
         update bridle.sms_outbox o set due_at = now() + $2::integer * interval '1 millisecond'
         from due where (o.session_id, o.seq) = (due.session_id, due.seq) returning tenant, o.session_id as id, o.seq`,
        [room, holdMs],
      ),

    postpone: ({ id, seq }: Outgoing, ms: number) =>
      database.query(
        `update bridle.sms_outbox set due_at = now() + $3::integer * interval '1 millisecond'
         where session_id = $1 and seq = $2`,
        [id, seq, ms],
      ),

    remove: ({ id, seq }: Outgoing) =>
      database.query('delete from bridle.sms_outbox where session_id = $1 and seq = $2', [id, seq]),
  };
}

/** Who has texted STOP, under a digest of their number. It outlasts their erasure, or they could be texted again. */
export function optOutsIn(database: Database) {
  return {
    record: (tenant: string, phone: string, choice: { out: boolean; sentAt: string }) =>
      addVersion(scopeTo(database, tenant), 'opt_out', digestOf([tenant, phone]), choice),

    /** The choice that was sent last holds, whichever arrived last. */
    async has(tenant: string, phone: string): Promise<boolean> {
      const [latest] = await scopeTo(database, tenant).query<{ content: { out: boolean } }>(
        `select content from bridle.knowledge where tenant = $1 and domain = 'opt_out' and key = $2
         order by content->>'sentAt' desc, content->>'out' desc limit 1`,
        [digestOf([tenant, phone])],
      );
      return latest?.content.out === true;
    },
  };
}

/** The session whose request key is the last of those that start with `prefix`. */
export async function lastSessionUnder(scope: TenantScope, prefix: string): Promise<string | undefined> {
  const [row] = await scope.query<{ id: string }>(
    `select id from bridle.sessions where tenant = $1 and request_key >= $2 and request_key < $2 || '~'
     order by request_key desc limit 1`,
    [prefix],
  );
  return row?.id;
}

/** Counts a try before it is made, across processes. False if the hour's `limit` is used up. */
export async function takeTry(scope: TenantScope, what: string[], limit: number): Promise<boolean> {
  await scope.query("delete from bridle.call_tries where tenant = $1 and since < now() - interval '1 hour'");
  const taken = await scope.query(
    `insert into bridle.call_tries as t (tenant, key) values ($1, $2)
     on conflict (tenant, key) do update set tries = t.tries + 1 where t.tries < $3 returning tries`,
    [digestOf(what), limit],
  );
  return taken.length > 0;
}

export async function returnTry(scope: TenantScope, what: string[]): Promise<void> {
  await scope.query('update bridle.call_tries set tries = tries - 1 where tenant = $1 and key = $2', [digestOf(what)]);
}

export async function isRevoked(scope: TenantScope, keyId: string): Promise<boolean> {
  const sql = 'select from bridle.actors where tenant = $1 and key_id = $2 and revoked_at is null';
  return (await scope.query(sql, [keyId])).length === 0;
}
