// Starting sessions and adding to them, whatever the route.

import { requireModels } from '../activities/agents.ts';
import { type Identity, openSession, successorKey } from '../activities/open-session.ts';
import { type Draft, type EventData, FROM_API } from '../core/events/index.ts';
import { statusOf } from '../core/rules/plan.ts';
import type { Session } from '../core/session/state.ts';
import { profileOf, turnIdOf } from '../core/session/state.ts';
import { leadsOn } from '../core/types/codes.ts';
import type { Actor, Profile, SessionRef } from '../core/types/identity.ts';
import type { Control, Credentials, NewMessage, NewSession, Stop } from '../resources/requests.ts';
import { changesTo } from '../store/changes.ts';
import type { Store } from '../store/index.ts';
import { LATEST } from '../store/journal.ts';
import { sessionWithRequestKey } from '../store/listings.ts';
import { activeTraceparent } from '../telemetry/turn-trace.ts';
import { compileSchema } from '../tools/schema.ts';
import { BridleError } from '../values/errors.ts';
import { messageOf } from '../values/text.ts';
import { actorUploader, type Uploader, withAttachments } from './attachments.ts';
import { type ApiServices, type Caller, earlierFact, type Party } from './context.ts';
import { storeCredentials } from './credentials.ts';
import { isOverloaded } from './load-limit.ts';

export { openSession, successorKey };

export interface Accepted {
  session: SessionRef;
  turnId: string | undefined;
}

type Opening = Parameters<typeof openSession> extends [unknown, ...infer Rest] ? Rest : never;

export function profileFor(
  { defaultAgent, agentNames }: ApiServices,
  actor: Actor,
  {
    agent = defaultAgent,
    audience = 'operator',
    subject,
  }: Pick<NewSession, 'agent' | 'audience'> & { subject?: unknown },
): Profile {
  if (!agent) throw new BridleError('invalid_request', `agent: name one of ${agentNames.join(', ')}`);
  if (audience === 'customer' && !subject)
    throw new BridleError('invalid_request', 'subject: a customer session needs one');
  return { tenant: actor.tenant, agent, audience, workRole: actor.workRole ?? actor.role };
}

/** A repeated request starts no new work, so it gets its session even when the tenant is overloaded. */
export function openWithinLimit(services: ApiServices, ...asked: Opening): ReturnType<typeof openSession> {
  const [tenant, , uniqueKey] = asked;
  return services
    .withinLoadLimit(tenant, () => openSession(services, ...asked))
    .catch(async (error) => {
      const id =
        uniqueKey && isOverloaded(error) && (await sessionWithRequestKey(services.store.scope(tenant), uniqueKey));
      if (!id) throw error;
      return { session: { tenant, id }, created: false };
    });
}

export async function startSession(
  services: ApiServices,
  caller: Caller,
  asked: NewSession & Pick<Identity, 'pool'>,
): Promise<Accepted> {
  const { actor, request } = caller;
  const { journal } = services.store;
  const profile = profileFor(services, actor, asked);
  const { agent, audience, workRole } = profile;
  const { dataPlanes } = requireModels(services.agents(profile));
  if (asked.entryChannel === 'voice')
    throw new BridleError('invalid_request', 'entryChannel: a voice session needs consent, so only a call starts one');
  const { parentSessionId = null } = asked;
  if (parentSessionId) await journal.withSession({ tenant: actor.tenant, id: parentSessionId }, 0, () => {});

  const identity: Identity = {
    actor: actor.id,
    agent,
    audience,
    workRole,
    expertise: audience === 'customer' ? undefined : actor.expertise,
    routeId: `api/${audience}`,
    entryChannel: asked.entryChannel ?? 'web',
    dataPlanes,
    parentSessionId,
    previousSessionId: null,
    pin: asked.pin,
    budget: asked.budget,
    pool: asked.pool,
    subject: asked.subject ?? null,
    timeZone: asked.timeZone,
    metadata: asked.metadata ?? {},
    correlationId: asked.correlationId ?? null,
    request,
  };
  const hasMessage = asked.input !== undefined || Boolean(asked.attachments?.length);
  const content = { text: asked.input ?? '', ...termsOf(asked) };
  const needless = !hasMessage && (['context', 'output'] as const).find((field) => asked[field]);
  if (needless) throw new BridleError('invalid_request', `${needless}: it is for one message, so it needs an input`);
  const earlier = asked.messages?.map(({ role, text }) => ({ from: role, text })) ?? [];
  const files = {
    by: () => actorUploader(actor),
    profile: () => ({ ...identity, tenant: actor.tenant }),
    asked: asked.attachments,
  };
  const { session, created } = await withAttachments(services, files, (attachments) =>
    openWithinLimit(services, actor.tenant, identity, request?.key, async (ref) => [
      ...(await storeCredentials(services, ref, actor.id, asked.credentials)),
      ...(earlier.length > 0 ? [{ type: 'agent.history_imported', data: { earlier } } as const] : []),
      ...(hasMessage ? [message(ref, 1, actor.id, { ...content, attachments })] : []),
    ]),
  );
  return journal.withSession(session, 0, (state) => {
    if (!created) earlierFact(state, caller);
    return { session, turnId: hasMessage ? state.turns.keys().next().value : undefined };
  });
}

export type Content = Pick<
  EventData<'agent.message_received'>,
  'text' | 'attachments' | 'modality' | 'context' | 'outputSchema'
>;

/** What a request's message brings for its turn. Throws for a schema that could not check a reply. */
export function termsOf({
  context,
  output,
}: Pick<NewMessage, 'context' | 'output'>): Pick<Content, 'context' | 'outputSchema'> {
  try {
    return { context, outputSchema: output && compileSchema(output).jsonSchema };
  } catch (error) {
    throw new BridleError('invalid_request', `output: ${messageOf(error)}`);
  }
}

export function message(
  session: SessionRef,
  number: number,
  actor: string,
  content: Content,
  request?: Caller['request'],
) {
  return {
    type: 'agent.message_received',
    data: { turnId: turnIdOf(session, number), actor, ...content, request, traceparent: activeTraceparent() },
  } as const;
}

/** A message to a session that has timed out or been replaced goes to the session that follows it, which it may open. */
export async function sendMessage(
  services: ApiServices,
  caller: Caller<Party>,
  to: SessionRef,
  input: string | Content,
  credentials?: Credentials,
): Promise<Accepted> {
  const content = typeof input === 'string' ? { text: input } : input;
  for (let session = to; ; ) {
    const result = await services.store.journal.withSession(session, LATEST, async (state, append) => {
      const earlier = earlierFact(state, caller);
      if (earlier?.type === 'agent.message_received') return earlier.data.turnId;
      if (leadsOn(state.closing) && !state.identity.drivenBy) return identityAfter(state);
      if (!state.identity.drivenBy) requireModels(services.agents(profileOf(state)));
      const fact = message(session, state.turns.size + 1, caller.actor.id, content, caller.request);
      // Storing them again, after a lost race, changes nothing.
      const supplied = state.closing ? [] : await storeCredentials(services, session, caller.actor.id, credentials);
      await services.withinLoadLimit(session.tenant, () => append(FROM_API, [...supplied, fact]));
      return fact.data.turnId;
    });
    if (typeof result === 'string') return { session, turnId: result };
    const next = await openWithinLimit(services, session.tenant, result, successorKey(session));
    // A customer's stream waits on the old session for this one to appear.
    if (next.created) services.store.changes.announce(session.id, 0);
    session = next.session;
  }
}

/** The identity of a session that goes on with this one's conversation. */
export function identityAfter(session: Session): Identity {
  const { agent, variant } = profileOf(session);
  return {
    ...session.identity,
    agent,
    variant,
    previousSessionId: session.ref.id,
    forkOf: undefined,
    pool: undefined,
    request: undefined,
  };
}

/** `sendMessage`, with files that `by` has uploaded. */
export function sendWithFiles(
  services: ApiServices,
  caller: Caller<Party>,
  to: SessionRef,
  { input: text = '', attachments: asked, credentials, ...terms }: NewMessage,
  by: () => Uploader | Promise<Uploader>,
): Promise<Accepted> {
  const content = { text, ...termsOf(terms) };
  const profile = () => services.store.journal.withSession(to, 0, (session) => profileOf(session));
  return withAttachments(services, { by, profile, asked }, (attachments) =>
    sendMessage(services, caller, to, { ...content, attachments }, credentials),
  );
}

/** The session that a message to this one would reach: itself, unless an idle timeout or a fork has led to others. */
export async function currentSession(store: Store, first: SessionRef): Promise<SessionRef> {
  for (let session = first; ; ) {
    const isFollowed = await store.journal.withSession(session, LATEST, ({ closing }) => leadsOn(closing));
    const id = isFollowed && (await sessionWithRequestKey(store.scope(session.tenant), successorKey(session)));
    if (!id) return session;
    session = { ...session, id };
  }
}

/** The last of the sessions that have followed this one, if any has. It folds none, as they may have been erased. */
export async function lastSuccessor(store: Store, session: SessionRef): Promise<string | undefined> {
  const id = await sessionWithRequestKey(store.scope(session.tenant), successorKey(session));
  return id && ((await lastSuccessor(store, { ...session, id })) ?? id);
}

/** Whether a stop that names this turn has anything left to do. */
function isStoppable(session: Session, turnId: string): boolean {
  const turn = session.turns.get(turnId);
  if (!turn) throw new BridleError('not_found', `This session has no turn ${turnId}`);
  if (turn.phase === 'queued')
    throw new BridleError('not_ready', 'That turn is queued, and only an open one can be stopped');
  return !turn.end && !turn.stopping;
}

export async function controlSession(
  { store }: ApiServices,
  caller: Caller<Party>,
  to: SessionRef,
  action: Control,
  { turnId }: Stop = {},
) {
  const ref = turnId === undefined ? await currentSession(store, to) : to;
  const by = { actor: caller.actor.id, request: caller.request };
  const facts: Record<Control, Draft> = {
    stop: { type: 'agent.session.stop_requested', data: by },
    suspend: { type: 'agent.session.suspended', data: by },
    resume: { type: 'agent.session.resumed', data: by },
    close: { type: 'agent.session.close_requested', data: { ...by, reason: 'requested' } },
  };
  return store.journal.withSession(ref, LATEST, async (session, append) => {
    const alreadyEnding = session.closing !== null && (action === 'stop' || action === 'close');
    const isDue =
      !earlierFact(session, caller) && !alreadyEnding && (turnId === undefined || isStoppable(session, turnId));
    if (isDue) await append(FROM_API, facts[action]);
    return { id: ref.id, status: statusOf(session) };
  });
}

/** Under the five minutes that `fetch` waits for a response's headers. */
export const MAX_WAIT_MS = 240_000;

/** Resolves when the turn is over or waits for a person or a provider, or when there is no point in waiting longer. */
export async function waitForTurn(
  { store }: ApiServices,
  { session, turnId }: Accepted,
  gone: AbortSignal,
): Promise<void> {
  if (turnId === undefined) return;
  const giveUpAt = Date.now() + MAX_WAIT_MS;
  for await (const suspect of changesTo(store.changes, session.id, gone)) {
    const settled = await store.journal.withSession(
      session,
      suspect ? LATEST : 0,
      (state) => state.turns.get(turnId)?.end !== undefined || statusOf(state) !== 'running',
    );
    if (settled || Date.now() > giveUpAt) return;
  }
}
