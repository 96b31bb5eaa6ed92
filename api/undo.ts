// An undo is a session of its own, so neither the proposal's row nor its session knows of it.

import { FROM_API } from '../core/events/index.ts';
import { unqualified } from '../core/rules/denial.ts';
import { callOf, must, proposalOf } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { Proposal, Undo } from '../core/types/resources.ts';
import { undoView } from '../resources/views.ts';
import { LATEST } from '../store/journal.ts';
import { lastSessionWithKeyPrefix, sessionWithRequestKey, usedRequestKeys } from '../store/listings.ts';
import { BridleError } from '../values/errors.ts';
import { resultValue } from '../values/json.ts';
import { type ApiServices, type Caller, earlierFact } from './context.ts';
import { resolutionOf } from './dead-letters.ts';
import { openSession } from './sessions.ts';

/** A retry's key comes from the session that it follows, so two requests at the same time open only one session. */
const undoKey = (proposalId: string, after?: string) => `undo:${proposalId}${after === undefined ? '' : `:${after}`}`;

async function latestSession({ store }: ApiServices, tenant: string, id: string): Promise<string | undefined> {
  const scope = store.scope(tenant);
  return (await lastSessionWithKeyPrefix(scope, undoKey(id, ''))) ?? sessionWithRequestKey(scope, undoKey(id));
}

/** The latest undo of each of these proposals that has one. */
export async function undosOf(services: ApiServices, tenant: string, ids: string[]): Promise<Map<string, Undo>> {
  const { store } = services;
  const used = await usedRequestKeys(
    store.scope(tenant),
    ids.map((id) => undoKey(id)),
  );
  const undos = new Map<string, Undo>();
  for (const id of ids.filter((each) => used.has(undoKey(each)))) {
    const sessionId = must(await latestSession(services, tenant, id), 'undo');
    const undo = await store.journal.withSession({ tenant, id: sessionId }, LATEST, undoView).catch((error): Undo => {
      if (!(error instanceof BridleError && error.code === 'erased')) throw error;
      return { status: 'unknown', sessionId, detail: 'Its session has been erased', deadLetterId: null };
    });
    undos.set(id, undo);
  }
  return undos;
}

export async function knowingUndos(services: ApiServices, tenant: string, proposals: Proposal[]): Promise<Proposal[]> {
  const ids = proposals.filter(({ canUndo }) => canUndo).map(({ id }) => id);
  const undos = await undosOf(services, tenant, ids);
  return proposals.map((each) => {
    const undo = undos.get(each.id);
    return undo ? { ...each, undo, canUndo: undo.status === 'failed' } : each;
  });
}

/** Runs the tool's `undo`, unless one has been asked for and is not known to have failed. Gives its session. */
export async function undo(services: ApiServices, caller: Caller, proposal: Proposal, reason: string | undefined) {
  const { actor } = caller;
  const lacking = unqualified(proposal.review, actor);
  if (lacking) throw new BridleError('forbidden', `Undoing ${proposal.tool} needs ${lacking}`);
  if (!proposal.canUndo) {
    const why = proposal.status === 'executed' ? `${proposal.tool} has no undo` : `This proposal is ${proposal.status}`;
    throw new BridleError('cannot_undo', why);
  }
  const id = await latestSession(services, actor.tenant, proposal.id);
  if (!id) return openUndo(services, caller, proposal, reason);
  const latest = { tenant: actor.tenant, id };
  const wasGivenUp = await services.store.journal.withSession(latest, LATEST, async (session, append) => {
    const { status, deadLetterId } = undoView(session);
    if (status !== 'failed' || earlierFact(session, caller)) return false;
    if (deadLetterId) await append(FROM_API, resolutionOf(session, caller, deadLetterId, { action: 'retry', reason }));
    return !deadLetterId;
  });
  return wasGivenUp ? openUndo(services, caller, proposal, reason, id) : latest;
}

async function openUndo(
  services: ApiServices,
  { actor, request }: Caller,
  { id, sessionId, review }: Proposal,
  reason: string | undefined,
  after?: string,
): Promise<SessionRef> {
  const { tenant } = actor;
  const { identity, fact } = await services.store.journal.withSession({ tenant, id: sessionId }, LATEST, (session) => {
    const {
      agent = session.agent,
      tool,
      args,
      raw,
      manifestId,
      label,
      snapshot = null,
    } = callOf(session, proposalOf(session, id).callId);
    const { text } = must(session.evidence.get(label), label);

    const done = { args, raw, snapshot, result: resultValue(text) };
    const asked = { actor: actor.id, review, reason, request };
    const data = { undoneId: id, tool, manifestId: must(manifestId, 'manifest'), ...done, ...asked };
    return { identity: { ...session.identity, agent }, fact: { type: 'openclaw.undo_requested', data } as const };
  });
  const links = {
    parentSessionId: sessionId,
    previousSessionId: null,
    request: undefined,
    child: undefined,
    forkOf: undefined,
  };
  const { session } = await openSession(
    services,
    tenant,
    { ...identity, actor: actor.id, expertise: undefined, ...links },
    undoKey(id, after),
    () => [fact],
  );
  return session;
}
