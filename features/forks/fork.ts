// Opening a fork.
import { randomUUID } from 'node:crypto';
import { requireModels } from '../../activities/agents.ts';
import type { Identity } from '../../activities/open-session.ts';
import { successorKey } from '../../activities/open-session.ts';
import type { ApiServices, Caller, Party } from '../../api/context.ts';
import { earlierFact } from '../../api/context.ts';
import { storeCredentials } from '../../api/credentials.ts';
import type { Accepted, Content } from '../../api/sessions.ts';
import { currentSession, identityAfter, message, openWithinLimit, termsOf } from '../../api/sessions.ts';
import { FROM_API, ofType } from '../../core/events/index.ts';
import { statusOf } from '../../core/rules/plan.ts';
import type { Session } from '../../core/session/state.ts';
import { profileOf } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import type { SessionRef, Variant } from '../../core/types/identity.ts';
import { holdArtifact } from '../../store/artifacts.ts';
import { changesTo } from '../../store/changes.ts';
import { foldCommits } from '../../store/derive.ts';
import { readEvents } from '../../store/event-log.ts';
import type { Store } from '../../store/index.ts';
import { LATEST } from '../../store/journal.ts';
import { sessionWithRequestKey } from '../../store/listings.ts';
import { BridleError } from '../../values/errors.ts';
import type { FamilyEffect } from './family.ts';
import { readFamily } from './family.ts';
import { forkOf } from './fold.ts';
import { inheritanceOf } from './inheritance.ts';
import type { NewFork } from './request.ts';

const STOP_WITHIN_MS = 30_000;

/** The session that a turn belongs to: this one, or one that it follows or was forked from. */
async function ownerOfTurn({ journal }: Store, first: SessionRef, turnId: string): Promise<SessionRef> {
  const ids = new Set([first.id]);
  for (const id of ids) {
    const ref = { ...first, id };
    const { hasIt, identity } = await journal.withSession(ref, LATEST, ({ turns, identity }) => ({
      hasIt: turns.has(turnId),
      identity,
    }));
    if (hasIt) return ref;
    for (const earlier of [identity.forkOf?.sessionId, identity.previousSessionId]) if (earlier) ids.add(earlier);
  }
  throw new BridleError('not_found', `turnId: there is no turn ${turnId} in this conversation`);
}

interface Point {
  /** As it stood then. */
  session: Session;
  /** The turn that the fork takes again, or goes on with. */
  again: Turn | undefined;
  variant: Variant | undefined;
}

async function rewind(store: Store, ref: SessionRef, { turnId, seq }: NewFork): Promise<Point> {
  const source = turnId === undefined ? ref : await ownerOfTurn(store, ref, turnId);
  const events = (await readEvents(store.scope(ref.tenant), source.id, 0)).map(({ event }) => event);
  if (seq !== undefined && seq > events.length)
    throw new BridleError('invalid_request', `seq: the session has ${events.length} events`);
  const startOf = (id: string) => ofType(events, 'agent.turn.started').find(({ data }) => data.turnId === id)?.seq;
  // A turn that has yet to start comes after all else.
  const last = seq ?? (turnId === undefined ? undefined : startOf(turnId)) ?? events.length;
  // No point of a fork lies before what it took over.
  const first = ofType(events, 'agent.forked')[0]?.seq ?? 1;
  const session = await foldCommits(store, source, events.slice(0, Math.max(first, last)));
  const open = session.turn?.reply ? undefined : (session.turn ?? undefined);
  const again = turnId === undefined ? open : session.turns.get(turnId);
  // Files are read once, as their turn starts.
  if (again?.preparation && turnId === undefined) return rewind(store, source, { turnId: again.id });

  const { variant } = profileOf(session);
  const from = session.identity.forkOf;
  if (turnId === undefined || !again?.message || !from) return { session, again, variant };
  // The turn went on with one of another session, so it starts there.
  const earlier = { ...ref, id: from.sessionId };
  const start = await rewind(store, earlier, { turnId: (await rewind(store, earlier, from)).again?.id });
  return start.session.agent === session.agent ? { ...start, variant } : start;
}

function requireForkable({ identity, turns }: Session): void {
  if (identity.child) throw new BridleError('invalid_request', 'This is a child session. Fork its parent');
  if (identity.drivenBy || [...turns.values()].some(({ driver }) => driver.loop))
    throw new BridleError(
      'invalid_request',
      'An MCP client or a guest keeps the conversation of this session, so it cannot be forked',
    );
}

/** A session that a person holds, or that waits for one, cannot be left behind by editing a message. */
function requireReplaceable(session: Session): void {
  if (session.closing === 'requested') throw new BridleError('session_closed', `Session ${session.ref.id} is closed`);
  if (session.suspended || session.escalation || statusOf(session) === 'needs_review')
    throw new BridleError('not_ready', 'This session is suspended or waits for a person, so it cannot be replaced');
}

/** Stops the open turn, and waits for any effect of it that has started. */
async function bringToRest({ journal, changes }: Store, ref: SessionRef, actor: string): Promise<void> {
  const isAtRest = () =>
    journal.withSession(ref, LATEST, async (session, append) => {
      requireReplaceable(session);
      if (session.turn && !session.turn.stopping)
        await append(FROM_API, { type: 'agent.session.stop_requested', data: { actor } });
      return !session.turn && statusOf(session) !== 'running';
    });
  if (await isAtRest()) return;
  for await (const _ of changesTo(changes, ref.id, AbortSignal.timeout(STOP_WITHIN_MS))) if (await isAtRest()) return;
  throw new BridleError('not_ready', 'An effect of this session is still running. Ask again when it has ended');
}

function firstMessageOf(again: Turn | undefined, asked: NewFork): Content | undefined {
  const { context = again?.context, outputSchema = again?.outputSchema } = termsOf(asked);
  if (asked.input === undefined && again?.outcomeOf)
    throw new BridleError('invalid_request', 'input: this turn reports an outcome and has no message, so give one');
  const text = asked.input ?? again?.input;
  // The files of a turn that is under way are in the transcript already.
  const attachments = again?.message ? undefined : again?.attachments;
  const modality = asked.input === undefined && again?.isEvent ? 'event' : undefined;
  return text === undefined ? undefined : { text, attachments, modality, context, outputSchema };
}

/** What the conversation has used and whom it has heard so far, whatever point the fork goes back to. */
function standingOf({ budget, directors }: Session, keepsBudget: boolean) {
  return {
    directors: [...directors],
    spentByTool: Object.fromEntries(budget.byTool),
    budget: keepsBudget ? { spent: budget.spent, raised: budget.raised } : undefined,
  };
}

async function closeReplaced({ journal }: Store, ref: SessionRef, actor: string): Promise<void> {
  await journal.withSession(ref, LATEST, async ({ closing }, append) => {
    if (!closing)
      await append(FROM_API, { type: 'agent.session.close_requested', data: { actor, reason: 'replaced' } });
  });
}

/** The fork that the same request has opened before, in the place of this session or of one that followed it. */
async function earlierReplacement(store: Store, caller: Caller<Party>, first: SessionRef) {
  for (let replaced = first; caller.request; ) {
    const id = await sessionWithRequestKey(store.scope(first.tenant), successorKey(replaced));
    if (!id) break;
    const fork = { ...first, id };
    if (await store.journal.withSession(fork, 0, (session) => earlierFact(session, caller))) return { fork, replaced };
    replaced = fork;
  }
  return undefined;
}

const acceptedBy = ({ journal }: Store, caller: Caller<Party>, fork: SessionRef): Promise<Accepted> =>
  journal.withSession(fork, 0, (session) => {
    if (caller.request && !earlierFact(session, caller))
      throw new BridleError('not_ready', 'The session has just been replaced. Ask again');
    return { session: fork, turnId: session.turns.keys().next().value };
  });

export async function forkSession(
  services: ApiServices,
  given: Caller<Party>,
  named: SessionRef,
  asked: NewFork,
): Promise<Accepted> {
  const { store } = services;
  const { tenant, id: actor } = given.actor;
  // A key of its own tells this request's fork from one that another request opens at the same time.
  const caller = { ...given, request: given.request ?? { key: randomUUID(), digest: '' } };
  const earlier = asked.replace && (await earlierReplacement(store, caller, named));
  if (earlier) {
    await closeReplaced(store, earlier.replaced, actor);
    return acceptedBy(store, caller, earlier.fork);
  }

  const ref = asked.replace ? await currentSession(store, named) : named;
  await store.journal.withSession(ref, LATEST, requireForkable);
  const { session, again, variant: before } = await rewind(store, asked.seq === undefined ? ref : named, asked);
  const content = firstMessageOf(again, asked);
  const { model = before?.model, instructions = before?.instructions } = asked;
  const variant = model === undefined && instructions === undefined ? undefined : { model, instructions };
  requireModels(services.agents({ ...profileOf(session), variant }));

  if (asked.replace) await bringToRest(store, ref, actor);
  const family = forkOf(session).family ?? session.ref.id;
  const { effects, contested } = await readFamily(store, tenant, family, [session.ref.id, ref.id]);
  const standing = await store.journal.withSession(ref, LATEST, (now) => standingOf(now, asked.replace === true));
  const resumes = asked.input === undefined && again?.message !== undefined;
  const inheritance = withEffects(inheritanceOf(session, resumes, effects), effects);
  const kept = asked.replace ? await services.credentials.read(ref) : [];
  const credentials = {
    ...Object.fromEntries(kept.map(({ name, value, expiresAt }) => [name, { value, expiresAt }])),
    ...asked.credentials,
  };

  const identity: Identity = {
    ...identityAfter(session),
    ...{ variant, contested, request: caller.request },
    forkOf: { sessionId: session.ref.id, seq: session.seq },
    previousSessionId: asked.replace ? ref.id : null,
    parentSessionId: null,
    // A fork that is tried beside a conversation must not write to its channel.
    ...(!asked.replace && { routeId: `api/${session.identity.audience}`, entryChannel: 'web' }),
    pin: asked.model === undefined ? session.identity.pin : undefined,
  };
  const uniqueKey = asked.replace ? successorKey(ref) : caller.request.key;
  const { session: fork } = await openWithinLimit(services, tenant, identity, uniqueKey, async (opened) => {
    const holder = { id: opened.id, subjectId: identity.subject?.id };
    for (const file of inheritance.files) await holdArtifact(store.scope(tenant), holder, file);
    return [
      { type: 'agent.forked', data: { actor, family, ...inheritance, ...standing } },
      ...(await storeCredentials(services, opened, actor, credentials)),
      ...(content ? [message(opened, 1, actor, content)] : []),
    ];
  });
  if (asked.replace) {
    await closeReplaced(store, ref, actor);
    // A stream that follows the conversation waits on the old session.
    store.changes.announce(ref.id, 0);
  }
  return acceptedBy(store, caller, fork);
}

/** Adds the family's effects that the transcript does not show. */
function withEffects(inheritance: ReturnType<typeof inheritanceOf>, effects: FamilyEffect[]) {
  const shown = new Set(inheritance.calls.map(({ origin }) => origin));
  const others = effects.filter(({ origin }) => !shown.has(origin));
  const { masking, tools } = inheritance;
  return {
    ...inheritance,
    elsewhere: others.map(({ at: _, spec: __, watched: ___, ...effect }) => effect),
    tools: [...new Map([...others.map(({ spec }) => spec), ...tools].map((spec) => [spec.name, spec])).values()],
    masking: { ...masking, watched: [...(masking.watched ?? []), ...others.flatMap(({ watched }) => watched)] },
  };
}
