// A trusted integration decides for a named person, who keeps exactly the rights that they have in the console.
import type { FastifyRequest } from 'fastify';
import { reviewerBar } from '../core/rules/admit.ts';
import type { Actor } from '../core/types/identity.ts';
import type { Proposal } from '../core/types/resources.ts';
import { BridleError } from '../values/errors.ts';
import { type ApiServices, type Caller, callerOf, type Party } from './context.ts';

/** The roles that may call a route which decides. */
export const DECIDERS = ['reviewer', 'integration'] as const;

type Reviewed = Pick<Proposal, 'review' | 'ledBy' | 'tool'>;

/** Like a request of the person's own, it has the rights of one of their keys, and never those of two together. */
export async function delegatedCaller(
  { store, settings }: ApiServices,
  { actor: { tenant, id: via }, request }: Caller<Party>,
  person: string,
  proposal: Reviewed,
): Promise<Caller> {
  const listed = settings.tenants.get(tenant)?.reviewers.get(person);
  const seen = listed && (await store.ssoSignIns.lastRights(tenant, person));
  if (seen === null) throw new BridleError('forbidden', `The identity provider has ended the sign-in of ${person}`);
  // The provider's latest word can only lower what the config gives.
  const lowered = seen && {
    role: seen.role === 'admin' ? listed.role : seen.role,
    expertise: listed.expertise?.filter((each) => seen.expertise?.includes(each)),
  };
  const all: Actor[] = listed
    ? [{ tenant, id: person, ...listed, ...lowered }]
    : await store.actors.rightsOf(tenant, person);
  const reviewing = all.filter(({ role }) => role === 'reviewer' || role === 'admin');
  // If none qualifies, the rules say what is lacking.
  const actor = reviewing.find((each) => !reviewerBar(proposal, { ...each, actor: person })) ?? reviewing[0];
  if (!actor)
    throw new BridleError(
      'forbidden',
      `${person} has no valid key as a reviewer, and is not among the tenant's reviewers`,
    );
  return { actor, request, via };
}

/** Who a request's decision is by: its caller, or the person whom an integration names. */
export async function deciderOf(
  services: ApiServices,
  request: FastifyRequest,
  person: string | undefined,
  proposal: Reviewed,
): Promise<Caller> {
  const caller = callerOf(request);
  if (caller.actor.role !== 'integration') {
    if (person === undefined) return caller;
    throw new BridleError('forbidden', 'for: only a key with the role integration decides for somebody else');
  }
  if (person === undefined) throw new BridleError('invalid_request', 'for: name the person whose decision this is');
  return delegatedCaller(services, caller, person, proposal);
}
