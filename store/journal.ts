import { randomUUID } from 'node:crypto';
import { type Sealed, statementToSign } from '../core/events/chain.ts';
import { type Draft, FROM_API, FROM_RULE, type SessionEvent } from '../core/events/index.ts';
import { redactFact } from '../core/events/redact.ts';
import { fold } from '../core/fold/index.ts';
import { applyFact } from '../core/rules/index.ts';
import { awaitsStep, planOf } from '../core/rules/plan.ts';
import type { LedgerGuard } from '../core/session/ledger.ts';
import type { Rulebook } from '../core/session/rulebook.ts';
import { newSession, type Session } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import { summaryOf } from '../resources/views.ts';
import { BridleError } from '../values/errors.ts';
import { cleanJson } from '../values/json.ts';
import type { Changes } from './changes.ts';
import type { EventLog } from './event-log.ts';
import type { Keyring } from './keyring.ts';
import type { ManifestStore } from './manifests.ts';
import type { Delivery } from './outbox.ts';
import { type Projector, reviewItemsChangedBy } from './projections.ts';
import { createSessionCache, type Entry } from './session-cache.ts';
import { poolRows, type SpendLimit, spendRows } from './spend.ts';

const CHARS_PER_EVENT = 300;

/** Pass as `atLeast` to see every commit that any process has finished. */
export const LATEST = Number.POSITIVE_INFINITY;

/** Commits facts, and what follows from them, as one. A guard or a limit that does not hold counts as losing a race. */
export type Append = (
  source: string,
  facts: Draft | Draft[],
  guards?: LedgerGuard[],
  limits?: SpendLimit[],
) => Promise<void>;

export interface Journal {
  /**
   * Runs `work` alone on the session as of `atLeast` or later. If another process commits first, `append` throws and
   * `work` runs again on the newer state, so it must have no other effect. `session` is valid only inside `work`.
   */
  withSession<T>(ref: SessionRef, atLeast: number, work: (session: Session, append: Append) => T): Promise<Awaited<T>>;
  /** False if the tenant already has a session with this `requestKey`. */
  create(ref: SessionRef, identity: Session['identity'], facts: Draft[], requestKey?: string): Promise<boolean>;
  /** `send` hears of each delivery that this process commits. */
  onDelivery(send: (delivery: Delivery) => void): void;
  /** `listener` hears of the events that this process commits, once they are durable. It must not throw. */
  onCommit(listener: CommitListener): void;
}

type CommitListener = (session: Session, events: SessionEvent[]) => void;

class Conflict extends Error {}

/** For `catch`. A session that has a tombstone is closed at `seq`, and cannot be folded. */
export function ifErased<T>(instead: (seq: number) => T) {
  return (error: unknown): T => {
    if (error instanceof BridleError && error.code === 'erased') return instead(error.details.seq as number);
    throw error;
  };
}

interface JournalParts {
  log: EventLog;
  changes: Changes;
  manifests: ManifestStore;
  keyring: Keyring;
  rulebook: Rulebook;
  /** The hash of the rulebook's file. A log that will never be replayed needs none. */
  rulesId?: string;
  projectors: Projector[];
}

/** The event log as state: a cached fold of each session, and the one way to add to it. */
export function createJournal({
  log,
  changes,
  manifests,
  keyring,
  rulebook,
  rulesId,
  projectors,
}: JournalParts): Journal {
  const cache = createSessionCache(changes.isWatched);
  const turns = new Map<string, Promise<unknown>>();
  let send: (delivery: Delivery) => void = () => {};
  let committed: CommitListener = () => {};
  changes.onGap(() => cache.clear());
  changes.onForget((key) => alone(key, async () => cache.delete(key)));

  const keyOf = ({ tenant, id }: SessionRef) => `${tenant}/${id}`;
  const keep = ({ session, chars }: Entry) => cache.set(keyOf(session.ref), { session, chars });

  function alone<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = turns.get(key)?.then(work) ?? work();
    const release = () => turns.get(key) === tail && turns.delete(key);
    const tail: Promise<unknown> = result.then(release, release);
    turns.set(key, tail);
    return result;
  }

  async function load(ref: SessionRef, atLeast: number): Promise<Entry> {
    let entry = cache.get(keyOf(ref));
    if (entry && entry.session.seq >= Math.max(atLeast, changes.head(ref.id))) return entry;
    const stored = await log.read(ref, entry?.session.seq ?? 0);
    const events = stored.map(({ event }) => event);
    const last = events.at(-1);
    if (last?.type === 'agent.session.erased') {
      cache.delete(keyOf(ref));
      throw new BridleError('erased', `Session ${ref.id} is closed, and text of it has been erased`, { seq: last.seq });
    }
    const named = await manifests.namedIn(ref.tenant, events);
    if (!entry) {
      const [first] = events;
      if (first?.type !== 'agent.session.requested')
        throw new BridleError('not_found', `There is no session ${ref.id}`);
      entry = { session: newSession(rulebook, ref, first.data, first.at), chars: 0 };
    }
    cache.delete(keyOf(ref));
    for (const { event, bodyChars } of stored) {
      fold(entry.session, event, named);
      entry.chars += bodyChars + CHARS_PER_EVENT;
    }
    entry.session.budget.moves.length = 0;
    keep(entry);
    return entry;
  }

  async function commit(
    entry: Entry,
    source: string,
    drafts: Draft[],
    {
      at,
      requestKey,
      guards = [],
      limits,
    }: { at: string; requestKey?: string; guards?: LedgerGuard[]; limits?: SpendLimit[] },
  ) {
    const { session } = entry;
    const { ref, seq: after } = session;
    // A step that is no longer awaited cannot return its plan to the workflow, so a notice must be sent.
    const needsDelivery =
      source === FROM_API ? drafts.some(({ type }) => !rulebook.events[type].isQuiet) : !awaitsStep(session, source);
    const facts = cleanJson(drafts).map((fact) =>
      session.identity.unredacted ? fact : redactFact(fact, rulebook.events[fact.type]),
    );
    const recorder = {
      at,
      source,
      salt: () => randomUUID(),
      manifests: await manifests.namedIn(ref.tenant, facts),
      sign(event: Sealed['event']) {
        const statement = statementToSign(ref, event);
        return statement === null ? undefined : keyring.sign(statement);
      },
    };
    try {
      const sealed = facts.flatMap((fact) =>
        applyFact(session, fact, session.rulesId === rulesId ? recorder : { ...recorder, rules: rulesId }),
      );
      // A call that only joins the inbox changes no plan, so it sends no notice. Temporal fails a workflow task that
      // has a hundred signals queued behind it.
      const onlyWaits = sealed.at(-1)?.event.type === 'agent.call_received';
      const delivery = needsDelivery && !onlyWaits ? deliveryOf(session, sealed) : undefined;
      const events = sealed.map(({ event }) => event);
      const reviewItems = reviewItemsChangedBy(session, events);
      const inserts = events.flatMap((event) => projectors.flatMap((project) => project(session, event)));
      const moves = session.budget.moves.splice(0);
      const { subject, pool } = session.identity;
      const won = await log.write({
        after,
        sealed,
        summary: summaryOf(session),
        requestKey,
        delivery,
        reviewItems,
        inserts,
        guards,
        spend: [...spendRows(moves, subject?.id, limits), ...poolRows(moves, pool, limits)],
      });
      if (!won) throw new Conflict();
      for (const { body } of sealed) entry.chars += (body?.content.length ?? 0) + CHARS_PER_EVENT;
      keep(entry);
      committed(session, events);
      changes.announce(ref.id, session.seq);
      if (delivery) send(delivery);
    } catch (error) {
      // The cached session holds events that were not committed.
      if (session.seq !== after) cache.delete(keyOf(ref));
      throw error;
    }
  }

  return {
    withSession: <T>(ref: SessionRef, atLeast: number, work: (session: Session, append: Append) => T) =>
      alone(keyOf(ref), async (): Promise<Awaited<T>> => {
        for (;;) {
          const entry = await load(ref, atLeast);
          try {
            return await work(entry.session, (source, facts, guards, limits) =>
              commit(entry, source, [facts].flat(), { at: now(), guards, limits }),
            );
          } catch (error) {
            if (!(error instanceof Conflict)) throw error;
          }
        }
      }),

    create: (ref, identity, facts, requestKey) =>
      alone(keyOf(ref), async () => {
        const at = now();
        const entry = { session: newSession(rulebook, ref, cleanJson(identity), at), chars: 0 };
        try {
          await commit(entry, FROM_API, [{ type: 'agent.session.requested', data: identity }, ...facts], {
            at,
            requestKey,
          });
          return true;
        } catch (error) {
          if (error instanceof Conflict) return false;
          throw error;
        }
      }),

    onDelivery(handler) {
      send = handler;
    },

    onCommit(listener) {
      committed = listener;
    },
  };
}

function now(): string {
  return new Date().toISOString();
}

function deliveryOf(session: Session, sealed: Sealed[]): Delivery {
  const { ref, seq, closed, identity } = session;
  const fact = sealed.findLast(({ event }) => event.source !== FROM_RULE)?.event;
  return {
    session: ref,
    agent: identity.agent,
    audience: identity.audience,
    notice: { seq, type: fact?.type ?? '', signature: fact?.signature },
    closed,
    // A child's workflow is already running, and needs the notice.
    firstPlan: seq === sealed.length && !identity.child ? planOf(session) : undefined,
  };
}
