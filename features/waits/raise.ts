// Takes an event to one session, or to those of a tenant that wait for it. Either way a session gets it once.
import { ulid } from 'ulid';
import { type ApiServices, type Caller, earlierFact, type Party } from '../../api/context.ts';
import { currentSession } from '../../api/sessions.ts';
import { tenantPolicyOf } from '../../config/tenant-policy.ts';
import { FROM_API } from '../../core/events/index.ts';
import { redactFact } from '../../core/events/redact.ts';
import { ifErased, LATEST } from '../../store/journal.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import { WAIT_EVENTS } from './events.ts';
import { reachOf } from './reach.ts';
import { type OutsideEvent, openWaits, waitsIn } from './rules.ts';
import type { NewEvent, NewSessionEvent, RaisedEvent } from './schema.ts';
import { keepEvent, type Listener, listenersFor, removeListener } from './store.ts';

const AT_ONCE = 32;
const type = 'agent.event_received';

function eventOf({ actor, request }: Caller<Party>, { name, key, payload }: NewSessionEvent): OutsideEvent {
  if (JSON.stringify(payload ?? null).length > LIMITS.eventChars)
    throw new BridleError('too_large', `payload: at most ${LIMITS.eventChars} characters of JSON`);
  const eventId = `event_${request ? request.key.slice(0, 32) : ulid()}`;
  return { eventId, actor: actor.id, raisedAt: new Date().toISOString(), name, key: key?.toString(), payload };
}

export async function raiseInSession(
  { store }: ApiServices,
  caller: Caller<Party>,
  id: string,
  asked: NewSessionEvent,
): Promise<RaisedEvent> {
  const data = { ...eventOf(caller, asked), request: caller.request };
  const ref = await currentSession(store, { tenant: caller.actor.tenant, id });
  return store.journal.withSession(ref, LATEST, async (session, append) => {
    const isNew = !earlierFact(session, caller) && !waitsIn(session).seen.has(data.eventId);
    if (isNew) await append(FROM_API, { type, data });
    return { id: data.eventId, sessionIds: isNew ? [ref.id] : [] };
  });
}

/** A repeat finishes whatever the first request left undone. */
export async function raiseInTenant(
  { store, settings }: ApiServices,
  caller: Caller<Party>,
  { subjectId, ...asked }: NewEvent,
): Promise<RaisedEvent> {
  const { tenant } = caller.actor;
  const scope = store.scope(tenant);
  const fact = { type, data: eventOf(caller, asked) } as const;
  const { data: fresh } = tenantPolicyOf(settings, tenant).redacts ? redactFact(fact, WAIT_EVENTS[type]) : fact;
  const event = await keepEvent(scope, fresh as OutsideEvent, subjectId, caller.request?.digest ?? digestOf(null));
  const sessionIds: string[] = [];

  async function offer(listener: Listener): Promise<void> {
    const isOpen = await store.journal
      .withSession({ tenant, id: listener.sessionId }, LATEST, async (session, append) => {
        const call = openWaits(session).find(({ id }) => id === listener.callId);
        if (!call) return false;
        const { isStaff, since } = reachOf(session, call);
        const mayHave = (subjectId !== undefined || isStaff) && event.raisedAt >= since;
        if (mayHave && !waitsIn(session).seen.has(event.eventId)) {
          await append(FROM_API, { type, data: event });
          sessionIds.push(listener.sessionId);
        }
        return true;
      })
      .catch(ifErased(() => false));
    if (!isOpen) await removeListener(scope, listener);
  }

  const listeners = await listenersFor(scope, event, subjectId);
  while (listeners.length > 0) await Promise.all(listeners.splice(0, AT_ONCE).map(offer));
  return { id: event.eventId, sessionIds: sessionIds.sort() };
}
