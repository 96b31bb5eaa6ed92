// How a version does in production, and when that is a fall.
import type { SessionEvent } from '../../core/events/index.ts';
import type { Session } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import { loadedIn } from './rules.ts';
import type { ProductionScore } from './views.ts';
import { percent } from './warnings.ts';

export type Outcome = 'verified' | 'unverified' | 'failed' | 'up' | 'down';

export interface DemotionPolicy {
  /** How many sessions each of the two versions must have had. */
  minSessions: number;
  /** The least fall in score that counts. */
  drop: number;
}

/** What an event says of the bundles that its turn ran under. */
export function outcomeOf(session: Session, event: SessionEvent): { turn: Turn; outcome: Outcome } | undefined {
  if (event.type !== 'agent.turn.completed' && event.type !== 'agent.feedback_received') return undefined;
  const turn = session.turns.get(event.data.turnId);
  if (!turn || !loadedIn(session).has(turn.id)) return undefined;
  if (event.type === 'agent.feedback_received') return { turn, outcome: event.data.rating };
  if (turn.end?.outcome === 'cut_short') return { turn, outcome: 'failed' };
  if (turn.reply) return { turn, outcome: turn.reply.verified ? 'verified' : 'unverified' };
  // A blocked message is its sender's doing, and a model that is down is no bundle's.
  const failed = event.data.outcome === 'failed' && turn.modelCalls > 0 && event.data.failure !== 'model_skipped';
  return failed ? { turn, outcome: 'failed' } : undefined;
}

const Z = 1.96;

/** An end of the 95% Wilson interval. */
function bound(share: number, count: number, side: 1 | -1): number {
  const spread = Z * Math.sqrt((share * (1 - share)) / count + (Z * Z) / (4 * count * count));
  return (share + (Z * Z) / (2 * count) + side * spread) / (1 + (Z * Z) / count);
}

/** Says how `now` has fallen from `before`, if the fall is both large and beyond chance. */
export function fallOf(now: ProductionScore, before: ProductionScore, policy: DemotionPolicy): string | undefined {
  if (now.score === null || before.score === null) return undefined;
  if (Math.min(now.sessions, before.sessions) < policy.minSessions) return undefined;
  if (before.score - now.score < policy.drop - 1e-9) return undefined;
  if (bound(now.score, now.sessions, 1) >= bound(before.score, before.sessions, -1)) return undefined;
  return (
    `${percent(now.score)} of its last ${now.sessions} sessions went well, against ${percent(before.score)} of ` +
    `${before.sessions} before it (${now.failed} failed, ${now.unverified} unverified, ${now.ratedDown} rated down).`
  );
}
