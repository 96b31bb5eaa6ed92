// Takes a text into its correspondent's session.

import { type Opener, openSession, successorKey } from '../../../activities/open-session.ts';
import type { Services } from '../../../activities/step.ts';
import { type Draft, type EventData, FROM_API, SUBJECT_ACTOR } from '../../../core/events/index.ts';
import { must, type Session, turnIdOf } from '../../../core/session/state.ts';
import type { SessionRef } from '../../../core/types/identity.ts';
import { ifErased, LATEST } from '../../../store/journal.ts';
import { sessionWithRequestKey } from '../../../store/listings.ts';
import { activeTraceparent } from '../../../telemetry/turn-trace.ts';
import { digestOf } from '../../../values/digest.ts';
import { LIMITS } from '../../../values/limits.ts';
import { phoneOf } from '../fold.ts';
import { identityOn, lookUp, type PhoneLine } from '../phone-lines.ts';
import { unverifiedSubject } from '../schema.ts';
import { lastSessionUnder, optOutsIn } from '../store.ts';
import type { InboundMessage } from '../telnyx/webhooks.ts';
import { keywordOf } from './text.ts';

type Inbox = Services & Opener & { customers: { messagesPerMinute: number } };
type Received = EventData<'agent.sms_received'> & { text: string; request: { key: string } };

const LATE = '(Sent before their previous message.)';
const ATTACHED = '(They attached a file, which cannot be opened.)';

/** Resolves once the message is committed. A repeat of it changes nothing. */
export async function receiveText(services: Inbox, line: PhoneLine, message: InboundMessage, occurredAt: string) {
  const { store } = services;
  const { tenant } = line.profile;
  const scope = store.scope(tenant);
  const phone = message.from.phone_number;
  const received = await receiptOf(services, line, message, new Date(occurredAt).toISOString());
  const thread = `sms:${digestOf([tenant, line.number, phone])}:`;

  for (let id = await lastSessionUnder(scope, thread); ; ) {
    if (id && (await deliver(services, { tenant, id }, received))) return;
    const successor = id && (await sessionWithRequestKey(scope, successorKey({ tenant, id })));
    if (successor) {
      id = successor;
      continue;
    }
    const { identify } = must(line.sms, 'SMS options');
    const subject = (identify && (await lookUp(identify, line, { from: phone }))) ?? unverifiedSubject(phone);
    const identity = identityOn(services, line, 'sms', { phone, subject, previousSessionId: id });
    ({ id } = (await openSession(services, tenant, identity, thread + (id ?? ''))).session);
  }
}

/** Gives the message's keyword. A STOP or a START takes effect here, before anything else can fail. */
export async function heedKeyword({ store }: Services, line: PhoneLine, message: InboundMessage, occurredAt: string) {
  const keyword = keywordOf(message.text ?? '') ?? keywordOf(message.autoresponse_type ?? '');
  const choice = { out: keyword === 'stop', sentAt: new Date(occurredAt).toISOString() };
  if (keyword && keyword !== 'help')
    await optOutsIn(store.database).record(line.profile.tenant, message.from.phone_number, choice);
  return keyword;
}

async function receiptOf(services: Inbox, line: PhoneLine, message: InboundMessage, sentAt: string): Promise<Received> {
  const { tenant } = line.profile;
  const phone = message.from.phone_number;
  const text = [message.text?.trim(), message.media?.length && ATTACHED].filter(Boolean).join(' ') || '(Empty.)';
  const keyword = await heedKeyword(services, line, message, sentAt);
  const isOut = await optOutsIn(services.store.database).has(tenant, phone);
  const request = { key: digestOf(['sms', message.id]), digest: '' };
  if (!keyword) return { sentAt, text, request, ignored: isOut ? 'opted_out' : undefined };
  const isOutdated = keyword !== 'help' && isOut !== (keyword === 'stop');
  const answer = message.autoresponse_type || isOutdated ? undefined : line.sms?.[keyword];
  return { sentAt, text, request, keyword, answer };
}

/** False if the session has ended. */
async function deliver({ store, customers }: Inbox, ref: SessionRef, received: Received): Promise<boolean> {
  const hasIt = ({ requests }: Session) => requests.has(received.request.key);
  const earlierHasIt = (id: string | null) =>
    id !== null && store.journal.withSession({ ...ref, id }, 0, hasIt).catch(ifErased(() => false));
  return store.journal
    .withSession(ref, LATEST, async (session, append) => {
      if (hasIt(session) || (await earlierHasIt(session.identity.previousSessionId))) return true;
      if (session.closing) return false;
      await append(FROM_API, factsOf(session, received, customers.messagesPerMinute));
      return true;
    })
    .catch(ifErased(() => false));
}

function factsOf(session: Session, received: Received, perMinute: number): Draft[] {
  const type = 'agent.sms_received';
  const since = new Date(Date.now() - 60_000).toISOString();
  const recent = [...session.requests.values()].filter(({ event }) => event.type === type && event.at > since);
  if (recent.length >= perMinute || session.queue.length >= LIMITS.queuedMessages)
    return [{ type, data: { ...received, answer: undefined, ignored: 'rate_limited' } }];
  if (received.keyword || received.ignored) return [{ type, data: received }];

  const { text, ...data } = received;
  const isLate = data.sentAt < (phoneOf(session).sms?.latestSentAt ?? '');
  const turnId = turnIdOf(session.ref, session.turns.size + 1);
  return [
    { type, data },
    {
      type: 'agent.message_received',
      data: { turnId, actor: SUBJECT_ACTOR, text: isLate ? `${LATE} ${text}` : text, traceparent: activeTraceparent() },
    },
  ];
}
