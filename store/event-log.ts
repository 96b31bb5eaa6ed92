import { setTimeout as sleep } from 'node:timers/promises';
import type { Sealed } from '../core/events/chain.ts';
import type { SessionEvent } from '../core/events/index.ts';
import { EVENT_SCHEMA_VERSION, eventOf } from '../core/events/recorded.ts';
import type { LedgerGuard } from '../core/session/ledger.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { SessionSummary } from '../core/types/resources.ts';
import type { JsonObject } from '../values/json.ts';
import { type Database, scopeTo, type TenantScope } from './database.ts';
import type { Delivery } from './outbox.ts';
import type { Insert, ReviewItem } from './projections.ts';
import type { SpendRow } from './spend.ts';

/** Events for one session, with every projection that they change. It is written whole or not at all. */
export interface Commit {
  /** The `seq` that the session must still be at. */
  after: number;
  sealed: Sealed[];
  summary: SessionSummary;
  /** Makes a new session unique: a second one with the same key is refused. */
  requestKey?: string;
  reviewItems: ReviewItem[];
  inserts: Insert[];
  guards: LedgerGuard[];
  spend: SpendRow[];
  delivery?: Delivery;
}

/** Where a journal keeps its events. */
export interface EventLog {
  /** False if another writer got there first, or a guard or a limit does not hold. */
  write(commit: Commit): Promise<boolean>;
  read(session: SessionRef, after: number): Promise<StoredEvent[]>;
}

export function eventLogIn(database: Database): EventLog {
  return {
    write: createAppender(database),
    read: ({ tenant, id }, after) => readEvents(scopeTo(database, tenant), id, after),
  };
}

/** The notification for a batch names each session, and PostgreSQL caps it at 8,000 bytes. */
const MAX_BATCH_COMMITS = 128;
const MAX_BATCH_CHARS = 8_000_000;

/** A transaction costs more than each commit in it, so while this many sessions are writing a batch waits to fill. */
const CROWD = { sessions: 24, withinMs: 250, lingerMs: 8 };

/** `add` notes a session's commit. */
function crowdMeter() {
  const writers = new Set<string>();
  let since = 0;
  let crowdedUntil = 0;
  return {
    add(sessionId: string) {
      const now = performance.now();
      if (now - since > CROWD.withinMs) {
        writers.clear();
        since = now;
      }
      if (writers.add(sessionId).size >= CROWD.sessions) crowdedUntil = now + CROWD.withinMs;
    },
    isCrowded: () => performance.now() < crowdedUntil,
  };
}

/**
 * Gives a function that resolves once a commit is durable, or with false if another writer got there first.
 * Commits that arrive while a batch is being written form the next one, so load adds neither round trips nor syncs.
 */
function createAppender(database: Database): (commit: Commit) => Promise<boolean> {
  const waiting: { id: string; encoded: Encoded; resolve(won: boolean): void; reject(error: unknown): void }[] = [];
  const crowd = crowdMeter();
  let writing = false;
  const append = (batch: Encoded[]) =>
    database.query<{ won: boolean }>('select bridle.append_events($1::text::jsonb, $2::text::json) as won', [
      `[${batch.map(({ commit }) => commit).join(',')}]`,
      `[${batch.flatMap(({ events }) => events || []).join(',')}]`,
    ]);

  async function drain(): Promise<void> {
    while (waiting.length > 0) {
      if (waiting.length < CROWD.sessions && crowd.isCrowded()) await sleep(CROWD.lingerMs);
      let chars = 0;
      const overflow = waiting.findIndex(({ encoded }, index) => {
        chars += encoded.commit.length + encoded.events.length;
        return index >= MAX_BATCH_COMMITS || (index > 0 && chars > MAX_BATCH_CHARS);
      });
      // Every process locks sessions in the same order, so batches cannot deadlock.
      const batch = waiting.splice(0, overflow < 0 ? waiting.length : overflow).sort((a, b) => (a.id < b.id ? -1 : 1));
      try {
        const rows = await append(batch.map(({ encoded }) => encoded));
        for (const [index, { resolve }] of batch.entries()) resolve(rows[index]?.won === true);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    writing = false;
  }

  return async (commit) => {
    // A commit that locks the ledger goes alone: in batches, such locks could be taken in any order.
    if (commit.guards.length > 0) return (await append([encode(commit)]))[0]?.won === true;
    return new Promise((resolve, reject) => {
      waiting.push({ id: commit.summary.id, encoded: encode(commit), resolve, reject });
      crowd.add(commit.summary.id);
      if (!writing) setImmediate(drain);
      writing = true;
    });
  };
}

/** JSON text. `events` are the members of a list, without its brackets. */
interface Encoded {
  commit: string;
  events: string;
}

function encode(commit: Commit): Encoded {
  const { tenant, id, subjectId } = commit.summary;
  const head = commit.sealed.at(-1)?.event.hash;
  const events = commit.sealed.map(({ event: { seq, at, type, source, hash, signature }, codes, body }) => ({
    ...{ head, tenant, id, subject_id: subjectId, version: EVENT_SCHEMA_VERSION },
    ...{ seq, at, type, source, hash, signature, codes },
    ...body,
  }));
  return { commit: encodeProjections(commit, head), events: JSON.stringify(events).slice(1, -1) };
}

function encodeProjections(
  { after, sealed, summary, requestKey, reviewItems, inserts, guards, spend, delivery }: Commit,
  hash: string | undefined,
): string {
  return JSON.stringify({
    ...sessionRow(summary, after + sealed.length, requestKey),
    after,
    hash,
    summary: JSON.stringify(summary),
    review_items: unlessEmpty(reviewItems.map((each) => ({ ...reviewItemRow(each), item: JSON.stringify(each.item) }))),
    guards: unlessEmpty(guards),
    spend: unlessEmpty(spend),
    limited: spend.some((row) => 'max_usd' in row) || undefined,
    inserts: unlessEmpty(inserts.map(({ table, row }) => ({ table, row: { ...row, tenant: summary.tenant } }))),
    delivery: delivery && JSON.stringify(delivery),
  });
}

export function sessionRow(
  { tenant, id, status, audience, agent, subjectId }: SessionSummary,
  seq: number,
  key?: string,
) {
  return { tenant, id, seq, status, audience, agent, subject_id: subjectId, request_key: key };
}

export function reviewItemRow({ kind, item }: ReviewItem) {
  return { id: item.id, kind, status: item.status, tool: 'tool' in item ? item.tool : undefined };
}

function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

interface EventRow {
  seq: number;
  type: string;
  at: Date;
  source: string;
  version: number;
  codes: JsonObject;
  commitment: string | null;
  hash: string;
  signature: string | null;
  salt: string | null;
  content: string | null;
}

export interface StoredEvent {
  event: SessionEvent;
  salt: string | null;
  bodyChars: number;
}

export function readEventRows(scope: TenantScope, sessionId: string, after: number, limit: number | null) {
  return scope.query<EventRow>(
    `select e.seq, e.type, e.at, e.source, e.version, e.codes, e.commitment, e.hash, e.signature, body.salt, body.content
     from bridle.events e
     left join lateral (
       select salt, content from bridle.operational_memory
       where tenant = $1 and kind = 'body' and id = e.session_id || '/' || e.seq limit 1
     ) body on true
     where e.tenant = $1 and e.session_id = $2 and e.seq > $3
     order by e.seq limit $4`,
    [sessionId, after, limit],
  );
}

export async function readEvents(
  scope: TenantScope,
  sessionId: string,
  after: number,
  limit: number | null = null,
): Promise<StoredEvent[]> {
  const rows = await readEventRows(scope, sessionId, after, limit);
  return rows.map(({ at, signature, salt, content, ...row }) => {
    const body = content === null ? undefined : JSON.parse(content);
    const event = eventOf({ ...row, at: at.toISOString(), body, signature: signature ?? undefined });
    if (row.commitment !== null && content === null) event.erased = true;
    return { event, salt, bodyChars: content?.length ?? 0 };
  });
}
