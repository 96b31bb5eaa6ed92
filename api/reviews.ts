// What people decide: proposals and dead letters.
import { checkArguments } from '../activities/arguments.ts';
import { canonical } from '../core/digest.ts';
import { BridleError } from '../core/errors.ts';
import { type Draft, FROM_API } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import { resultText } from '../core/json.ts';
import type { Decision, Resolution } from '../core/requests.ts';
import type { DeadLetter, Proposal } from '../core/resources.ts';
import { decidable } from '../core/rules/admit.ts';
import { proposalDigest } from '../core/rules/approval.ts';
import { must, proposalOf } from '../core/state.ts';
import { proposalView } from '../core/views.ts';
import { LATEST } from '../store/journal.ts';
import { getReviewItem } from '../store/listings.ts';
import { type ApiServices, type Caller, earlierFact } from './context.ts';

export async function findReviewItem<Kind extends 'proposal' | 'dead_letter'>(
  { store }: ApiServices,
  tenant: string,
  kind: Kind,
  id: string,
) {
  const item = await getReviewItem(store.scope(tenant), kind, id);
  if (!item) throw new BridleError('not_found', `There is no ${kind.replace('_', ' ')} ${id}`);
  return item;
}

export async function decide(services: ApiServices, caller: Caller, id: string, asked: Decision): Promise<Proposal> {
  const { tenant } = caller.actor;
  const listed = await findReviewItem(services, tenant, 'proposal', id);
  const edit = asked.args && listed.status === 'pending' ? await checkEdit(services, listed, asked.args) : undefined;

  return services.store.journal.withSession({ tenant, id: listed.sessionId }, LATEST, async (session, append) => {
    if (!earlierFact(session, caller)) {
      const about = { proposalId: id, tool: listed.tool, actor: caller.actor.id };
      decidable(session, about, asked.digest);
      const digest = edit ? proposalDigest(session, id, listed.tool, edit) : asked.digest;
      const revision: Draft[] = edit ? [{ type: 'openclaw.action_revised', data: { ...about, ...edit, digest } }] : [];
      await append(FROM_API, ...revision, {
        type: asked.decision === 'approve' ? 'openclaw.action_approved' : 'openclaw.action_rejected',
        data: { ...about, digest, reason: asked.reason, request: caller.request },
      });
    }
    return proposalView(session, proposalOf(session, id));
  });
}

/** Undefined if nothing was changed. A reviewer must get exactly what they typed, so the schema may not alter it. */
async function checkEdit({ agents }: ApiServices, proposal: Proposal, args: JsonObject) {
  if (canonical(args) === canonical(proposal.args)) return undefined;
  const tool = (await agents(proposal.agent).catalog()).tools.get(proposal.tool);
  if (!tool) throw new BridleError('unavailable', `${proposal.tool} is not available, so an edit cannot be checked`);
  const checked = await checkArguments(tool, args);
  if ('problem' in checked) throw new BridleError('edit_refused', `args: ${checked.problem}`);
  const altered = Object.keys(args).find((name) => canonical(args[name]) !== canonical(checked.args[name]));
  if (altered)
    throw new BridleError('edit_refused', `args.${altered}: the tool's schema would drop or change this value`);
  return checked;
}

export async function resolve(
  services: ApiServices,
  caller: Caller,
  id: string,
  asked: Resolution,
): Promise<DeadLetter> {
  const { tenant, id: actor } = caller.actor;
  const { sessionId } = await findReviewItem(services, tenant, 'dead_letter', id);
  const result = asked.action === 'supply' ? resultText(asked.result) : undefined;
  const data = { deadLetterId: id, action: asked.action, actor, result, reason: asked.reason, request: caller.request };
  return services.store.journal.withSession({ tenant, id: sessionId }, LATEST, async (session, append) => {
    if (!earlierFact(session, caller)) await append(FROM_API, { type: 'agent.dead_letter_resolved', data });
    return { ...must(session.deadLetters.get(id), id) };
  });
}
