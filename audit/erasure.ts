// Taking text out of the record: for a subject, for single events, and once retention has passed. Each of these erases
// memories first and writes tombstones last, so one that is cut short finds the rest when it is repeated.

import type { Services } from '../activities/step.ts';
import { FROM_API, HARNESS_ACTOR } from '../core/events/index.ts';
import { statusOf } from '../core/rules/plan.ts';
import { FILE_LIMITS } from '../core/types/file-limits.ts';
import { type Actor, type SessionAudience, type SessionRef, sessionAudience } from '../core/types/identity.ts';
import type { SubjectErasure } from '../resources/erasure.ts';
import { releaseArtifacts, releaseSubjectUploads } from '../store/artifacts.ts';
import { changesTo } from '../store/changes.ts';
import { readEvents } from '../store/event-log.ts';
import type { Store } from '../store/index.ts';
import { ifErased, LATEST } from '../store/journal.ts';
import { summaryOfSession } from '../store/listings.ts';
import { eraseDocumentsAbout, eraseLooseEnds, eventsQuoting, sessionsOfSubject } from '../store/subjects.ts';
import { BridleError } from '../values/errors.ts';

type Holders = Pick<Services, 'store' | 'memory'>;

const CLOSE_WITHIN_MS = 30_000;
const EXPIRED_PER_BATCH = 500;

/** Closes a session. False if it stays open, because an effect is running or a person has yet to settle one. */
async function close({ journal, changes }: Store, ref: SessionRef, actor: string, signal: AbortSignal) {
  const status = () =>
    journal
      .withSession(ref, LATEST, async (session, append) => {
        const data = { actor, reason: 'requested' } as const;
        if (!session.closing) await append(FROM_API, { type: 'agent.session.close_requested', data });
        return statusOf(session);
      })
      .catch(ifErased(() => 'closed'));
  let latest = await status();
  if (latest === 'closed') return true;
  for await (const _ of changesTo(changes, ref.id, signal)) {
    latest = await status();
    if (latest === 'closed' || latest === 'needs_review') break;
  }
  return latest === 'closed';
}

export async function eraseSubject({ store, memory }: Holders, by: Actor, subjectId: string): Promise<SubjectErasure> {
  const { tenant, id: actor } = by;
  const scope = store.scope(tenant);
  const quotedIn = await eventsQuoting(scope, subjectId);
  const erased: SubjectErasure = { sessions: [], memories: 0, documents: 0, quotedIn };
  const open: string[] = [];
  const deadline = AbortSignal.timeout(CLOSE_WITHIN_MS);
  const remaining = async () => (await sessionsOfSubject(scope, subjectId)).filter((id) => !open.includes(id));
  // A message to a session that timed out may open another meanwhile.
  let ids = await remaining();
  do {
    const closed: string[] = [];
    for (const id of ids) {
      const isClosed = (await summaryOfSession(scope, id)).status === 'closed';
      (isClosed || (await close(store, { tenant, id }, actor, deadline)) ? closed : open).push(id);
    }
    erased.memories += await memory.erase(tenant, { subjectId });
    erased.documents += await eraseDocumentsAbout(scope, subjectId);
    await eraseLooseEnds(scope, subjectId);
    await releaseSubjectUploads(scope, subjectId);
    for (const id of closed) await store.tombstones.write({ tenant, id }, { actor, reason: 'subject', seqs: null });
    erased.sessions.push(...closed);
    ids = await remaining();
  } while (ids.length > 0);
  if (open.length === 0) return erased;
  throw new BridleError(
    'not_ready',
    `All else is erased, but an effect is under way or in review in ${open.join(', ')}. Settle that, and ask again`,
    { erased, open },
  );
}

/** Erases the bodies of the `asked` events. If one tombstone already covers them, that tombstone is returned. */
export async function redact({ store, memory }: Holders, ref: SessionRef, actor: string, asked: number[]) {
  const scope = store.scope(ref.tenant);
  const { status } = await summaryOfSession(scope, ref.id);
  if (status !== 'closed') throw new BridleError('not_ready', `Session ${ref.id} is open. Close it first`);
  const events = (await readEvents(scope, ref.id, 0)).map(({ event, salt }) => ({ ...event, hasBody: salt !== null }));
  const repeated = events.find(
    ({ type, data }) => type === 'agent.session.erased' && asked.every((seq) => data.seqs?.includes(seq) ?? true),
  );
  if (repeated) return repeated;
  const withBody = events.filter(({ hasBody }) => hasBody);
  const bodiless = asked.find((wanted) => !withBody.some(({ seq }) => seq === wanted));
  if (bodiless) throw new BridleError('invalid_request', `seqs: there is no event ${bodiless} that has a body`);
  const first = Math.min(...asked);
  // The session's document repeats the text, and later model requests hold its private values, so those go too.
  const messages = withBody.flatMap((event) => (event.type === 'agent.message_received' ? [event] : []));
  const turnIds = messages.flatMap(({ seq, data }) => (asked.includes(seq) ? data.turnId : []));
  const goes = ({ seq, type, data }: (typeof withBody)[number]) =>
    asked.includes(seq) ||
    ((type === 'agent.input_received' || type === 'agent.input_processed') && turnIds.includes(data.turnId ?? '')) ||
    type === 'doc.projection_generated' ||
    (type === 'agent.model_requested' && seq > first);
  await memory.eraseLearnedIn(ref.tenant, [ref.id]);
  const filesOf = (redacted: boolean) =>
    messages.flatMap(
      ({ seq, data }) => (asked.includes(seq) === redacted && data.attachments?.map(({ hash }) => hash)) || [],
    );
  await releaseArtifacts(
    scope,
    ref.id,
    filesOf(true).filter((hash) => !filesOf(false).includes(hash)),
  );
  const seqs = withBody.filter(goes).map(({ seq }) => seq);
  const tombstone = await store.tombstones.write(ref, { actor, reason: 'redaction', seqs });
  if (!tombstone) throw new BridleError('erased', `Session ${ref.id} has been erased`);
  return tombstone;
}

/** Erases the sessions whose audience's retention has passed, in one tenant or in all, and says how many. */
export async function enforceRetention(
  { store, memory }: Holders,
  retentionMs: (audience: SessionAudience) => number,
  { tenant, signal }: { tenant?: string; signal: AbortSignal },
): Promise<number> {
  let expired = 0;
  await store.expireUploads(new Date(Date.now() - FILE_LIMITS.waitingMs), tenant);
  for (const audience of sessionAudience.options) {
    const cutoff = Math.max(Date.now() - retentionMs(audience), 1);
    const next = () => store.tombstones.olderThan(cutoff, audience, tenant, EXPIRED_PER_BATCH);
    for (let due = await next(); due.length > 0; due = await next()) {
      for (const owner of new Set(due.map((ref) => ref.tenant))) {
        await memory.eraseLearnedIn(
          owner,
          due.flatMap((ref) => (ref.tenant === owner ? ref.id : [])),
        );
      }
      for (const ref of due) {
        signal.throwIfAborted();
        if (await store.tombstones.write(ref, { actor: HARNESS_ACTOR, reason: 'retention', seqs: null })) expired += 1;
      }
    }
  }
  return expired;
}
