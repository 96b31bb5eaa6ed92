// What a session's events put in the projections, worked out again from the events alone.

import { FROM_RULE, type SessionEvent } from '../core/events/index.ts';
import { fold } from '../core/fold/index.ts';
import type { Rulebook } from '../core/session/rulebook.ts';
import { newSession, type Session } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { ManifestStore } from './manifests.ts';
import { poolRows, spendRows } from './spend.ts';

/** What it takes to fold a stored session. */
export interface Folding {
  rulebook: Rulebook;
  manifests: ManifestStore;
}

/** `onCommit` sees the session as projectors do: after a fact and all that follows from it. */
export async function foldCommits(
  { rulebook, manifests }: Folding,
  ref: SessionRef,
  events: SessionEvent[],
  onCommit: (session: Session, commit: SessionEvent[]) => void = () => {},
): Promise<Session> {
  const [first] = events;
  if (first?.type !== 'agent.session.requested') throw new Error('The log does not start with a request');
  const named = await manifests.namedIn(ref.tenant, events);
  const session = newSession(rulebook, ref, first.data, first.at);
  const commit: SessionEvent[] = [];
  for (const [index, event] of events.entries()) {
    if (event.erased || event.seq !== index + 1) throw new Error(`Event ${index + 1} or its body is missing`);
    fold(session, event, named);
    commit.push(event);
    if (events[index + 1]?.source !== FROM_RULE) onCommit(session, commit.splice(0));
  }
  return session;
}

/** A session's whole share of its tenant's spend, by day, and of its pool's. Its share of its subject's is the same as of the tenant's. */
export function spendOf({ budget, identity }: Session) {
  const moves = budget.moves.toSorted((a, b) => (a.until ?? '').localeCompare(b.until ?? ''));
  return [...spendRows(moves, undefined), ...poolRows(moves, identity.pool)];
}
