// How far a row is, going by its session.
import { statusOf } from '../../core/rules/plan.ts';
import { effectsOfSession } from '../../core/rules/reports.ts';
import { isDelegated } from '../../core/session/children.ts';
import { must, type Session } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import { turnsOfFirstTask } from '../../core/session/views.ts';
import type { Shortfall } from '../../core/types/budget.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { exhaustedOf, waitsOf } from '../../resources/views.ts';
import { ifErased, type Journal, LATEST } from '../../store/journal.ts';
import { waitsLong } from '../../values/long-waits.ts';
import type { JobResult, RowState } from './schema.ts';

/** It holds only codes, as it outlasts the erasure of its session. */
export interface Standing {
  state: RowState;
  outcome?: NonNullable<JobResult['outcome']>;
  reason?: string;
  /** The turn whose reply is the row's. */
  turnId?: string;
  effects?: string[];
  exhausted?: Shortfall;
  isUnpriced?: boolean;
  /** It depends on child sessions, so it can change with no event in the row's own. */
  hasChildren?: boolean;
}

export const ERASED: Standing = { state: 'failed', outcome: 'erased' };

const isGood = ({ end, reply }: Turn) => end?.outcome === 'replied' && reply?.verified === true;

function endOf(session: Session, isCancelled: boolean): Standing {
  const { proposals, closing } = session;
  const own = turnsOfFirstTask(session);
  const turn = own.find((each) => !isGood(each)) ?? must(own.at(-1), 'turn');
  const wasWithdrawn = closing !== null && [...proposals.values()].some(({ status }) => status === 'withdrawn');
  const { outcome = 'stopped', failure, cutShort } = (!wasWithdrawn && turn.end) || {};
  const ended = { outcome, reason: failure ?? cutShort?.limit, turnId: turn.id };
  if (outcome === 'replied')
    return isGood(turn) ? { ...ended, state: 'done' } : { ...ended, state: 'failed', outcome: 'unverified' };
  return { ...ended, state: isCancelled && outcome === 'stopped' ? 'cancelled' : 'failed' };
}

function ownStanding(session: Session, isCancelled: boolean): Standing {
  const status = statusOf(session);
  if (status === 'idle' || status === 'closed') return endOf(session, isCancelled);
  if (status === 'running') return { state: 'running' };
  if (status === 'waiting') {
    const waits = waitsOf(session);
    // A row keeps its place during an outage or a short wait, or every row would start and wait.
    if (!waitsLong({ waits, updatedAt: session.updatedAt })) return { state: 'running' };
    return { state: 'waiting', reason: waits.some(({ event }) => event) ? 'awaiting_event' : 'sleeping' };
  }
  const exhausted = exhaustedOf(session);
  if (exhausted?.scope === 'pool' || exhausted?.scope === 'tenantDay')
    return { state: 'paused', reason: 'budget_exhausted', exhausted };
  return { state: 'waiting', reason: (session.suspended && session.suspendReason) || status };
}

function factsOf(session: Session) {
  const { calls, usage } = session;
  const effects = [...calls.values()].flatMap(({ tool, spec, child, startedAt }) => {
    // A child that has not reported may have done anything.
    if (child) return child.effects ?? tool;
    return startedAt && spec?.tier !== 'read' ? tool : [];
  });
  return { effects: [...new Set([...effects, ...effectsOfSession(session)])], isUnpriced: usage.unpricedCalls > 0 };
}

/** A row whose children all wait for something waits too. */
export async function standingOf(
  journal: Journal,
  ref: SessionRef,
  isCancelled: boolean,
): Promise<{ seq: number; standing: Standing }> {
  const { seq, standing, childIds } = await journal
    .withSession(ref, LATEST, (session) => ({
      seq: session.seq,
      standing: { ...ownStanding(session, isCancelled), ...factsOf(session) } as Standing,
      childIds: (session.turn?.round ?? []).flatMap((call) =>
        isDelegated(call) && call.child?.started ? call.child.id : [],
      ),
    }))
    .catch(ifErased((seq) => ({ seq, standing: ERASED, childIds: [] })));
  if (standing.state !== 'running' || childIds.length === 0) return { seq, standing };
  const children = await Promise.all(childIds.map((id) => standingOf(journal, { ...ref, id }, isCancelled)));
  const held = children.map((child) => child.standing).filter(({ state }) => state === 'waiting' || state === 'paused');
  const cause = held.length === children.length && (held.find(({ state }) => state === 'paused') ?? held[0]);
  const { state, reason, exhausted } = cause || standing;
  return { seq, standing: { ...standing, state, reason, exhausted, hasChildren: true } };
}
