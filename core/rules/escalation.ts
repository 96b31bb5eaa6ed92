import type { EventData } from '../events.ts';
import type { AudiencePolicy } from '../policy.ts';
import { nextId, type Session } from '../state.ts';
import type { Consequences } from './index.ts';

/** Ends the turn and hands the session to a person. */
export function* escalate(
  session: Session,
  reason: EventData<'agent.escalated'>['reason'],
  detail: string,
): Consequences {
  if (session.escalation && session.escalation.status !== 'closed') return;
  yield { type: 'agent.escalated', data: { escalationId: nextId(session, 'escalation'), reason, detail } };
  yield* fallBack(session, 'handedOver');
}

/** Tells a customer, in the configured words, why no reply comes. A turn fails in their eyes only once. */
export function* fallBack(session: Session, kind: keyof NonNullable<AudiencePolicy['fallbacks']>): Consequences {
  const text = session.manifest?.audience.fallbacks?.[kind];
  const { turn } = session;
  if (!text || !turn || (kind === 'failed' && turn.fellBack)) return;
  yield { type: 'agent.fallback_sent', data: { turnId: turn.id, kind, text } };
}
