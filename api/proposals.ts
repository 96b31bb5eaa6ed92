// What people decide about proposals.
import type { z } from 'zod';
import { checkArguments } from '../activities/arguments.ts';
import { tryDryRun } from '../activities/assess.ts';
import { infoOf } from '../activities/context.ts';
import { type Draft, FROM_API } from '../core/events/index.ts';
import { approvalType } from '../core/rules/admit.ts';
import { proposalDigest } from '../core/rules/mediation.ts';
import { callOf, idempotencyKeyOf, must, proposalOf, type Session } from '../core/session/state.ts';
import { proposalView } from '../core/session/views.ts';
import type { Actor } from '../core/types/identity.ts';
import type { Proposal, ProposalDetail } from '../core/types/resources.ts';
import type { Confirmation, Decision, proposalQuery } from '../resources/requests.ts';
import { LATEST } from '../store/journal.ts';
import { getReviewItem, listReviewItems, similarProposals } from '../store/listings.ts';
import type { ReviewItems } from '../store/projections.ts';
import { canonical } from '../values/digest.ts';
import { BridleError } from '../values/errors.ts';
import type { JsonObject } from '../values/json.ts';
import { type ApiServices, type Caller, earlierFact, type Party } from './context.ts';
import { knowingUndos } from './undo.ts';

export async function findReviewItem<Kind extends keyof ReviewItems>(
  { store }: ApiServices,
  tenant: string,
  kind: Kind,
  id: string,
) {
  const item = await getReviewItem(store.scope(tenant), kind, id);
  if (!item) throw new BridleError('not_found', `There is no ${kind.replace('_', ' ')} ${id}`);
  return item;
}

export async function listProposals(services: ApiServices, actor: Actor, query: z.output<typeof proposalQuery>) {
  const scope = services.store.scope(actor.tenant);
  const { items, next } = await listReviewItems(scope, 'proposal', query, query.for && actor);
  return { items: await knowingUndos(services, actor.tenant, items), next };
}

export async function proposalDetail(services: ApiServices, tenant: string, id: string): Promise<ProposalDetail> {
  const scope = services.store.scope(tenant);
  const proposal = await findReviewItem(services, tenant, 'proposal', id);
  const alike = await similarProposals(scope, proposal);
  const [known = proposal, ...similar] = await knowingUndos(services, tenant, [proposal, ...alike]);
  return { ...known, similar, undoSessionId: known.undo?.sessionId ?? null };
}

/** Commits the facts unless the same request already has, and gives the proposal as it then stands. */
async function act(
  services: ApiServices,
  caller: Caller<Party>,
  { id, sessionId }: Pick<Proposal, 'id' | 'sessionId'>,
  facts: (session: Session) => Draft[],
) {
  const { store } = services;
  const { tenant } = caller.actor;
  const current = async (proposal: Proposal) => must((await knowingUndos(services, tenant, [proposal]))[0], id);
  try {
    const proposal = await store.journal.withSession({ tenant, id: sessionId }, LATEST, async (session, append) => {
      if (!earlierFact(session, caller)) await append(FROM_API, facts(session));
      return proposalView(session, proposalOf(session, id));
    });
    return await current(proposal);
  } catch (error) {
    if (error instanceof BridleError && error.details.proposal)
      error.details.proposal = await current(error.details.proposal as Proposal);
    throw error;
  }
}

export async function decide(services: ApiServices, caller: Caller, id: string, asked: Decision): Promise<Proposal> {
  const { tenant, id: actor, role, expertise } = caller.actor;
  const listed = await findReviewItem(services, tenant, 'proposal', id);
  const edits = asked.args && canonical(asked.args) !== canonical(listed.args) && listed.status === 'pending';
  const edit = edits && asked.args ? await checkEdit(services, tenant, listed, asked.args) : undefined;
  const by = { proposalId: id, tool: listed.tool, actor, role, expertise, via: caller.via };
  const decided = { ...by, digest: asked.digest, reason: asked.reason, request: caller.request };

  return act(services, caller, listed, (session) => {
    const proposal = proposalOf(session, id);
    if (asked.decision === 'reject')
      return [{ type: 'openclaw.action_rejected', data: { ...decided, code: 'reviewer' } }];
    if (!edit) {
      // The reviewer's arguments were compared with a revision that has since been replaced, or were not checked.
      const unchecked =
        asked.args && proposal.status === 'pending' && canonical(asked.args) !== canonical(proposal.args);
      return [{ type: approvalType(proposal), data: unchecked ? { ...decided, digest: '' } : decided }];
    }
    const digest = proposalDigest(session, id, listed.tool, edit);
    return [
      { type: 'openclaw.action_revised', data: { ...by, ...edit, replaces: asked.digest, digest } },
      { type: approvalType({ ...proposal, approvals: [] }), data: { ...decided, digest } },
    ];
  });
}

/** A reviewer must get exactly what they typed, so the tool's schema may not alter it. */
async function checkEdit(services: ApiServices, tenant: string, proposal: Proposal, args: JsonObject) {
  const { info, key } = await services.store.journal.withSession(
    { tenant, id: proposal.sessionId },
    LATEST,
    (session) => {
      const call = callOf(session, proposalOf(session, proposal.id).callId);
      return { info: infoOf(session, call), key: idempotencyKeyOf(session, call) };
    },
  );
  const tool = (await services.agents(info.profile).catalog()).tools.get(proposal.tool);
  if (!tool) throw new BridleError('unavailable', `${proposal.tool} is not available, so an edit cannot be checked`);
  const checked = await checkArguments(tool, args);
  if ('problem' in checked) throw new BridleError('edit_refused', `args: ${checked.problem}`);
  const altered = Object.keys(args).find((name) => canonical(args[name]) !== canonical(checked.args[name]));
  if (altered)
    throw new BridleError('edit_refused', `args.${altered}: the tool's schema would drop or change this value`);
  const { dryRun } = await tryDryRun(services, info, { tool: proposal.tool, ...checked }, key);
  if (dryRun?.ok === false) throw new BridleError('edit_refused', `args: their dry run failed: ${dryRun.text}`);
  return { ...checked, dryRun };
}

/** The subject's own yes or no, given directly or passed on by the backend that speaks with them. */
export async function confirm(
  services: ApiServices,
  caller: Caller<Party>,
  proposal: Pick<Proposal, 'id' | 'sessionId' | 'tool'>,
  asked: Confirmation,
): Promise<Proposal> {
  const data = {
    proposalId: proposal.id,
    tool: proposal.tool,
    actor: caller.actor.id,
    digest: asked.digest,
    request: caller.request,
  };
  return act(services, caller, proposal, () => [
    asked.decision === 'confirm'
      ? { type: 'openclaw.action_confirmed', data }
      : { type: 'openclaw.action_rejected', data: { ...data, code: 'subject' } },
  ]);
}
