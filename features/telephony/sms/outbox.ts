// Sends one text, at most once.

import { placeUnderCaps } from '../../../activities/clearance.ts';
import type { Services } from '../../../activities/step.ts';
import { type Draft, FROM_API, type SessionEvent } from '../../../core/events/index.ts';
import { must, type Session } from '../../../core/session/state.ts';
import { ToolRefusal, TransportError } from '../../../core/types/tool.ts';
import { readEvents } from '../../../store/event-log.ts';
import { LATEST } from '../../../store/journal.ts';
import { messageOf } from '../../../values/text.ts';
import { phoneOf } from '../fold.ts';
import type { PhoneLine } from '../phone-lines.ts';
import type { SmsFailure } from '../schema.ts';
import type { Outgoing } from '../store.ts';
import { optOutsIn } from '../store.ts';
import { COMMAND_TIMEOUT_MS } from '../telnyx/client.ts';
import { SMS_ROUTE, textToSend } from './queue.ts';
import { messagesOf } from './text.ts';

const MAX_MESSAGES = 5;
const MAX_ATTEMPTS = 8;
const FIRST_RETRY_MS = 500;
/** An attempt that has recorded no outcome after this long has died. */
export const HOLD_MS = (MAX_MESSAGES + 1) * COMMAND_TIMEOUT_MS;

const failed = (of: number, code: SmsFailure, more?: { detail: string; retry?: true }): Draft => ({
  type: 'agent.sms_failed',
  data: { of, code, ...more },
});

/** Gives how long to wait before it is tried again, or null if it is settled. */
export async function sendText(
  services: Services,
  lines: Map<string, PhoneLine>,
  outgoing: Outgoing,
): Promise<number | null> {
  const { store } = services;
  const { seq: of, ...ref } = outgoing;
  const { event } = must((await readEvents(store.scope(ref.tenant), ref.id, of - 1, 1))[0], 'event to send');
  const intent = await store.journal.withSession(ref, LATEST, async (session, append) => {
    const status = phoneOf(session).sms?.outgoing.get(of)?.status ?? 'due';
    if (status === 'sending') await append(FROM_API, failed(of, 'outcome_unknown'));
    if (status !== 'due') return undefined;
    const cleared = await clearanceFor(services, lines, session, event);
    if (typeof cleared === 'string') return void (await append(FROM_API, failed(of, cleared)));
    await append(FROM_API, { type: 'agent.sms_sending', data: { of } }, cleared.guards);
    return { ...cleared, attempts: must(phoneOf(session).sms?.outgoing.get(of), 'intent').attempts };
  });
  if (!intent) return null;

  const { line, to, messages, attempts } = intent;
  const messageIds: string[] = [];
  let outcome: Draft = { type: 'agent.sms_sent', data: { of, messageIds } };
  try {
    for (const text of messages) messageIds.push(await line.telnyx.sendText({ from: line.number, to, text }));
  } catch (error) {
    const neverLeft = error instanceof TransportError && !error.sent;
    const retry = (neverLeft && messageIds.length === 0 && attempts < MAX_ATTEMPTS) || undefined;
    const code = neverLeft ? 'unavailable' : error instanceof ToolRefusal ? 'rejected' : 'outcome_unknown';
    outcome = failed(of, code, {
      retry,
      detail: `After ${messageIds.length} of ${messages.length} messages: ${messageOf(error)}`,
    });
  }
  await store.journal.withSession(ref, LATEST, (_, append) => append(FROM_API, outcome));
  return 'retry' in outcome.data && outcome.data.retry ? FIRST_RETRY_MS * 3 ** (attempts - 1) : null;
}

/** The egress guard, but for its allowlist: the recipient is whoever wrote, and nobody can name another. */
async function clearanceFor(
  { store, agents }: Services,
  lines: Map<string, PhoneLine>,
  session: Session,
  event: SessionEvent,
) {
  const { tenant } = session.ref;
  const line = lines.get(session.identity.routeId.slice(SMS_ROUTE.length));
  const to = String(session.identity.metadata.phone);
  const messages = messagesOf(textToSend(event) ?? '');
  if (!line?.sms || line.profile.tenant !== tenant) return 'number_removed';
  if (messages.length > MAX_MESSAGES) return 'too_long';
  if (await store.switches.isOff(tenant, 'egress')) return 'switched_off';
  const answersKeyword = event.type === 'agent.sms_received';
  if (!answersKeyword && (await optOutsIn(store.database).has(tenant, to))) return 'opted_out';
  const { manifest } = await agents(line.profile).catalog();
  const guards = await placeUnderCaps(store, tenant, manifest.egress);
  return typeof guards === 'string' ? 'egress_cap' : { line, to, messages, guards };
}
