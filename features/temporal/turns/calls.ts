// Starts, finds and abandons the turn of a call, within what its task queue is granted.
import { z } from 'zod';
import type { ApiServices } from '../../../api/context.ts';
import { sendMessage, startSession, successorKey, termsOf } from '../../../api/sessions.ts';
import { type Draft, FROM_API } from '../../../core/events/index.ts';
import type { SessionRef } from '../../../core/types/identity.ts';
import { newSession, withMessage } from '../../../resources/requests.ts';
import type { Store } from '../../../store/index.ts';
import { LATEST } from '../../../store/journal.ts';
import { sessionWithRequestKey } from '../../../store/listings.ts';
import { digestOf } from '../../../values/digest.ts';
import { BridleError } from '../../../values/errors.ts';
import { describeIssues } from '../../../values/json.ts';
import type { TurnKey, TurnRequest } from '../contract.ts';
import type { TaskQueueGrant } from '../options.ts';

export type Queue = TaskQueueGrant & { taskQueue: string };

export interface TurnRef {
  session: SessionRef;
  turnId: string;
}

const turnKey = z.strictObject({
  key: z.string().min(1).max(1000),
  sessionId: z
    .string()
    .regex(/^\w{1,64}$/, 'is not an id')
    .optional(),
});

const nextTurn = turnKey.extend({
  input: newSession.shape.input.unwrap(),
  context: withMessage.context,
  output: withMessage.output,
});

const firstTurn = newSession
  .pick({ agent: true, subject: true, metadata: true, timeZone: true, correlationId: true, pin: true, budget: true })
  .extend(nextTurn.shape);

function parse<Schema extends z.ZodType>(schema: Schema, given: unknown): z.output<Schema> {
  const parsed = schema.safeParse(given);
  if (!parsed.success) throw new BridleError('invalid_request', describeIssues(parsed.error.issues));
  return parsed.data;
}

/** No other queue and no API request has it, so a caller can find only the turns that its own queue has started. */
const requestKeyOf = ({ taskQueue, actor }: Queue, key: string) => digestOf([actor, taskQueue, key]);

/** A repeat of a request changes nothing. */
export async function startTurn(services: ApiServices, queue: Queue, given: TurnRequest): Promise<void> {
  const { tenant, actor, workRole, agents, audience } = queue;
  const request = parse<typeof firstTurn | typeof nextTurn>(
    given?.sessionId === undefined ? firstTurn : nextTurn,
    given,
  );
  const { key, sessionId, ...asked } = request as z.output<typeof firstTurn>;
  const caller = {
    actor: { tenant, id: actor, role: 'operator', workRole } as const,
    request: { key: requestKeyOf(queue, key), digest: digestOf(asked) },
  };
  if (sessionId !== undefined) {
    const session = { tenant, id: sessionId };
    if (!(await mayJoin(services.store, queue, session)))
      throw new BridleError('forbidden', 'sessionId: this task queue may not go on with that session');
    await sendMessage(services, caller, session, { text: asked.input, ...termsOf(asked) });
    return;
  }
  const agent = asked.agent ?? (agents.length === 1 ? agents[0] : undefined);
  if (agent === undefined || !agents.includes(agent))
    throw new BridleError(agent ? 'forbidden' : 'invalid_request', `agent: name one of ${agents.join(', ')}`);
  await startSession(services, caller, { ...asked, agent, audience });
}

/** After a hand-off, the session that follows starts with the other agent, so an earlier one's agent counts too. */
async function mayJoin(store: Store, queue: Queue, ref: SessionRef): Promise<boolean> {
  const {
    agent,
    audience,
    actor,
    previousSessionId: id,
  } = await store.journal.withSession(ref, 0, ({ identity }) => identity);
  if (audience !== queue.audience || (queue.sessions !== 'any' && actor !== queue.actor)) return false;
  return queue.agents.includes(agent) || (id !== null && mayJoin(store, queue, { ...ref, id }));
}

/** Undefined if the call has started none. */
export async function findTurn(store: Store, queue: Queue, given: TurnKey): Promise<TurnRef | undefined> {
  const { key, sessionId } = parse(turnKey, given);
  const requestKey = requestKeyOf(queue, key);
  const scope = store.scope(queue.tenant);
  for (let id = sessionId ?? (await sessionWithRequestKey(scope, requestKey)); id; ) {
    const session = { tenant: queue.tenant, id };
    const turnId = await store.journal.withSession(session, LATEST, ({ requests, turns }) => {
      const event = requests.get(requestKey)?.event;
      if (event?.type === 'agent.session.requested') return turns.keys().next().value;
      return event?.type === 'agent.message_received' ? event.data.turnId : undefined;
    });
    if (turnId) return { session, turnId };
    // A message to a session that its idle timeout had closed went to the next.
    id = await sessionWithRequestKey(scope, successorKey(session));
  }
  return undefined;
}

/** Leaves the session's other turns alone. */
export function abandonTurn(store: Store, { actor }: Queue, { session, turnId }: TurnRef): Promise<void> {
  return store.journal.withSession(session, LATEST, async ({ turn, turns }, append) => {
    if (turns.get(turnId)?.end) return;
    const stop: Draft[] = turn?.id === turnId ? [{ type: 'agent.session.stop_requested', data: { actor } }] : [];
    await append(FROM_API, [...stop, { type: 'agent.turn_abandoned', data: { turnId, actor } }]);
  });
}
