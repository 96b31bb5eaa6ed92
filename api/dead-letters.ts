// What people decide about dead letters.
import { type Draft, FROM_API } from '../core/events/index.ts';
import { resolutionType } from '../core/rules/admit.ts';
import { must, type Session } from '../core/session/state.ts';
import type { DeadLetter } from '../core/types/resources.ts';
import type { Resolution } from '../resources/requests.ts';
import { LATEST } from '../store/journal.ts';
import { resultText } from '../values/json.ts';
import { type ApiServices, type Caller, earlierFact } from './context.ts';

type Named = Pick<DeadLetter, 'id' | 'sessionId'>;

const letterIn = (session: Session, id: string): DeadLetter => ({ ...must(session.deadLetters.get(id), id) });

/** Reads it from its session, because a row that an earlier release wrote does not say who may resolve it. */
export function readDeadLetter({ store }: ApiServices, tenant: string, { id, sessionId }: Named) {
  return store.journal.withSession({ tenant, id: sessionId }, LATEST, (session) => letterIn(session, id));
}

export function resolutionOf(session: Session, { actor, request }: Caller, id: string, asked: Resolution): Draft {
  const { role, expertise } = actor;
  const data = { deadLetterId: id, actor: actor.id, role, expertise, reason: asked.reason, request };
  const type = resolutionType(letterIn(session, id), asked.action);
  if (type === 'agent.retry_endorsed') return { type, data };
  const result = asked.action === 'supply' ? resultText(asked.result) : undefined;
  return { type, data: { ...data, action: asked.action, result } };
}

export function resolve({ store }: ApiServices, caller: Caller, { id, sessionId }: Named, asked: Resolution) {
  return store.journal.withSession({ tenant: caller.actor.tenant, id: sessionId }, LATEST, async (session, append) => {
    if (!earlierFact(session, caller)) await append(FROM_API, resolutionOf(session, caller, id, asked));
    return letterIn(session, id);
  });
}
