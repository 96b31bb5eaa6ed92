// Events that were raised for a whole tenant, and the calls that listen for them. A listener is stored before it reads
// the events, and an event before it reads the listeners, so at least one of the two finds the other.
import type { Database, TenantScope } from '../../store/database.ts';
import { digestOf } from '../../values/digest.ts';
import { keyReused } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import type { OutsideEvent } from './rules.ts';

type Topic = Pick<OutsideEvent, 'name' | 'key'>;

export interface Listener {
  sessionId: string;
  callId: string;
}

const hashesOf = ({ name, key }: Topic) => [digestOf(name), key === undefined ? null : digestOf([name, key])];

/** Gives the event as it was first stored. `digest` tells a repeat from another event under the same id. */
export async function keepEvent(
  scope: TenantScope,
  event: OutsideEvent,
  subjectId: string | undefined,
  digest: string,
) {
  const [kept] = await scope.query<{ content: string; digest: string }>(
    `insert into bridle.raised_events (tenant, id, name_hash, key_hash, subject_id, digest, content, raised_at)
     values ($1, $2, $3, $4, $5, $6, $7, $8::text::timestamptz)
     on conflict (tenant, id) do update set id = excluded.id returning content, digest`,
    [event.eventId, ...hashesOf(event), subjectId ?? null, digest, JSON.stringify(event), event.raisedAt],
  );
  if (kept?.digest !== digest) throw keyReused();
  return JSON.parse(kept.content) as OutsideEvent;
}

export interface Reach {
  subjectId: string | undefined;
  /** Whether it may have events that name no subject. */
  isStaff: boolean;
  since: string;
}

/** The oldest that is within reach, and is not one of `seen`. */
export async function firstEvent(scope: TenantScope, topic: Topic, reach: Reach, seen: string[]) {
  const [found] = await scope.query<{ content: string }>(
    `select content from bridle.raised_events
     where tenant = $1 and name_hash = $2 and ($3::text is null or key_hash = $3)
       and (subject_id = $4 or subject_id is null and $5) and raised_at >= $6::text::timestamptz and id <> all($7::text[])
     order by raised_at limit 1`,
    [...hashesOf(topic), reach.subjectId ?? null, reach.isStaff, reach.since, seen],
  );
  return found && (JSON.parse(found.content) as OutsideEvent);
}

export async function addListener(scope: TenantScope, { sessionId, callId }: Listener, topic: Topic): Promise<void> {
  await scope.query(
    `insert into bridle.event_listeners (tenant, session_id, call_id, name_hash, key_hash) values ($1, $2, $3, $4, $5)
     on conflict do nothing`,
    [sessionId, callId, ...hashesOf(topic)],
  );
}

export async function removeListener(scope: TenantScope, { sessionId, callId }: Listener): Promise<void> {
  await scope.query('delete from bridle.event_listeners where tenant = $1 and session_id = $2 and call_id = $3', [
    sessionId,
    callId,
  ]);
}

export function listenersFor(scope: TenantScope, topic: Topic, subjectId: string | undefined): Promise<Listener[]> {
  return scope.query<Listener>(
    `select l.session_id as "sessionId", l.call_id as "callId"
     from bridle.event_listeners l join bridle.sessions s on s.tenant = l.tenant and s.id = l.session_id
     where l.tenant = $1 and l.name_hash = $2 and (l.key_hash is null or l.key_hash = $3)
       and ($4::text is null or s.subject_id = $4)`,
    [...hashesOf(topic), subjectId ?? null],
  );
}

/** This spans tenants. */
export async function dropOldEvents(database: Database): Promise<void> {
  const cutoff = new Date(Date.now() - LIMITS.eventKeptMs).toISOString();
  await database.query('delete from bridle.raised_events where raised_at < $1::text::timestamptz', [cutoff]);
}
