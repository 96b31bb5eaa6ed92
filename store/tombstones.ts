// Erasing the bodies of a closed session. A signed event takes their place, so the chain stays whole.
import { encodeTime } from 'ulid';
import { seal, statementToSign } from '../core/events/chain.ts';
import { type EventData, FROM_API, KERNEL_EVENTS, type SessionEvent } from '../core/events/index.ts';
import { EVENT_SCHEMA_VERSION } from '../core/events/recorded.ts';
import { subjectLedgerKeys } from '../core/session/ledger.ts';
import { must } from '../core/session/state.ts';
import { partyOf } from '../core/types/budget.ts';
import { SESSION_KEY_PREFIX } from '../core/types/documents.ts';
import type { SessionAudience, SessionRef } from '../core/types/identity.ts';
import type { SessionSummary } from '../core/types/resources.ts';
import type { Changes } from './changes.ts';
import { type Database, scopeTo } from './database.ts';
import type { Folding } from './derive.ts';
import { foldCommits, spendOf } from './derive.ts';
import { readEvents } from './event-log.ts';
import type { Keyring } from './keyring.ts';

type Tombstone = SessionEvent<'agent.session.erased'>;

const ULID_TIME_CHARS = 10;

export function createTombstones(database: Database, changes: Changes, keyring: Keyring, folding: Folding) {
  async function read({ tenant, id }: SessionRef) {
    const scope = scopeTo(database, tenant);
    const [row] = await scope.query<{ after: number; summary: SessionSummary }>(
      "select seq as after, summary from bridle.sessions where tenant = $1 and id = $2 and status = 'closed'",
      [id],
    );
    const { after, summary } = must(row, 'closed session');
    const events = (await readEvents(scope, id, 0)).map(({ event }) => event);
    // If the log was cut short, the gap stays for a verifier to see.
    const { seq = 0, hash = '' } = events.at(-1) ?? {};
    return { after, summary, events, head: { seq: Math.max(after, seq), hash } };
  }

  return {
    /** Undefined if every body of the session is gone already. */
    async write(ref: SessionRef, data: EventData<Tombstone['type']>): Promise<Tombstone | undefined> {
      for (;;) {
        const { after, summary, events, head } = await read(ref);
        if (summary.erased && summary.erased.reason !== 'redaction') return undefined;
        const at = new Date().toISOString();
        const { event, codes } = seal(
          { type: 'agent.session.erased', data },
          KERNEL_EVENTS['agent.session.erased'],
          head,
          {
            at,
            source: FROM_API,
            salt: () => '',
          },
        );
        event.signature = keyring.sign(must(statementToSign(ref, event), 'statement'));
        const { reason, seqs } = data;
        const { subjectId } = summary;
        const changed = {
          summary: { ...summary, subjectId: seqs && subjectId, erased: { reason, at, seq: event.seq } },
          documentKey: SESSION_KEY_PREFIX + ref.id,
          // A record that cannot be folded, as it is redacted or damaged, can still be erased.
          spend: await foldCommits(folding, ref, events).then(spendOf, () => []),
          subject: subjectId &&
            !seqs && { party: partyOf(subjectId), ledgerKeys: subjectLedgerKeys(subjectId, events) },
        };
        const [row] = await scopeTo(database, ref.tenant).query<{ won: boolean }>(
          'select bridle.erase_bodies($1, $2, $3, $4::text::json, $5::text::json) as won',
          [ref.id, after, JSON.stringify({ ...event, version: EVENT_SCHEMA_VERSION, codes }), JSON.stringify(changed)],
        );
        if (!row?.won) continue;
        changes.announce(ref.id, event.seq);
        await changes.forget([`${ref.tenant}/${ref.id}`]);
        return event as Tombstone;
      }
    },

    /** Closed sessions that still have bodies and have not changed since `cutoff`, in one tenant or in all. */
    olderThan: (cutoff: number, audience: SessionAudience, tenant: string | undefined, limit: number) =>
      database.query<SessionRef>(
        `select tenant, id from bridle.sessions
         where status = 'closed' and not erased and audience = $1 and id < $2 and summary->>'updatedAt' < $3
           and ($4::text is null or tenant = $4)
         order by id limit $5`,
        [audience, encodeTime(cutoff, ULID_TIME_CHARS), new Date(cutoff).toISOString(), tenant, limit],
      ),
  };
}
