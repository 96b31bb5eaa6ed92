// Which events are texted to a correspondent.

import type { SessionEvent } from '../../../core/events/index.ts';
import { withoutCitations } from '../../../grounding/citations.ts';
import type { Projector } from '../../../store/projections.ts';

export const SMS_ROUTE = 'sms/';

/** All that a correspondent is ever sent. */
export function textToSend({ type, data }: SessionEvent): string | undefined {
  if (type === 'agent.replied') return data.verified ? withoutCitations(data.text) : undefined;
  if (type === 'agent.fallback_sent' || type === 'agent.person_replied') return data.text;
  return type === 'agent.sms_received' ? data.answer : undefined;
}

/** A child has its parent's route, and answers only its parent. */
export const projectTexts: Projector = ({ ref, identity }, event) =>
  identity.routeId.startsWith(SMS_ROUTE) && identity.parentSessionId === null && textToSend(event)?.trim()
    ? [{ table: 'sms_outbox', row: { session_id: ref.id, seq: event.seq } }]
    : [];
