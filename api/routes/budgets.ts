import { dayAccounts, sessionAccount } from '../../activities/accounts.ts';
import { type Draft, FROM_API } from '../../core/events/index.ts';
import { heldBy } from '../../core/fold/attempts.ts';
import type { Session } from '../../core/session/state.ts';
import { type Account, type Caps, capsIn, dayOf, NOTHING, partyOf } from '../../core/types/budget.ts';
import * as views from '../../resources/budgets.ts';
import { exhaustedOf } from '../../resources/views.ts';
import { LATEST } from '../../store/journal.ts';
import { pausedSessions, raiseCaps, readSpend } from '../../store/spend.ts';
import { BridleError } from '../../values/errors.ts';
import { type ApiServices, callerOf, earlierFact, idParams, keyedHeaders, STAFF, sessionIn } from '../context.ts';
import { asResumed, heldAgain, type Resumed } from '../resumed.ts';
import { route } from '../route.ts';

/** Setting a cap where there is none, or a lower one, would be answered with 200 and change nothing. */
function requireRaise(account: Account | undefined, wanted: Caps): void {
  for (const [measure, cap] of capsIn(wanted)) {
    const current = account?.caps[measure];
    if (current === undefined)
      throw new BridleError('invalid_request', `caps.${measure}: there is no such cap to raise`);
    if (cap < current) throw new BridleError('invalid_request', `caps.${measure}: the cap is already ${current}`);
  }
}

async function budgetsOf(
  { store, policies }: ApiServices,
  tenant: string,
  { subjectId, day = dayOf(new Date()) }: views.BudgetQuery,
) {
  return { day, accounts: await dayAccounts(store.scope(tenant), policies(tenant).spend, day, subjectId) };
}

async function sessionBudgets(services: ApiServices, session: Session): Promise<views.SessionBudgets> {
  const { ref, identity, budget, manifest } = session;
  const { day, accounts } = await budgetsOf(services, ref.tenant, { subjectId: identity.subject?.id });
  const { caps } = sessionAccount(session, services.policies(ref.tenant).spend);
  const own = {
    scope: 'session' as const,
    caps,
    spent: budget.spent,
    held: budget.attempt ? heldBy(budget.attempt) : NOTHING,
  };
  const tools = [...budget.byTool].map(([tool, spent]) => ({
    tool,
    spent,
    caps: manifest?.tools.find(({ name }) => name === tool)?.budget ?? {},
  }));
  return { day, accounts: [own, ...accounts], tools, exhausted: exhaustedOf(session) ?? null };
}

export const budgetRoutes = [
  route(
    'budgets.get',
    'GET /v1/budgets',
    {
      access: STAFF,
      summary: "Read a day's spend against its caps: the tenant's, and a subject's",
      querystring: views.budgetQuery,
      response: { 200: views.budgets },
    },
    ({ actor, query }, services) => budgetsOf(services, actor.tenant, query),
  ),

  route(
    'budgets.raise',
    'POST /v1/budgets',
    {
      access: [],
      summary: "Raise the tenant's or a subject's caps for today, and resume the sessions that they paused",
      headers: keyedHeaders,
      body: views.dayRaise,
      response: { 200: views.raisedBudgets },
    },
    async ({ actor, body: { subjectId, caps, reason } }, services) => {
      const { tenant } = actor;
      const [scope, party] = [services.store.scope(tenant), partyOf(subjectId)];
      const raisedScope = subjectId === undefined ? 'tenantDay' : 'subjectDay';
      const { day, accounts } = await budgetsOf(services, tenant, { subjectId });
      requireRaise(
        accounts.find((account) => account.scope === raisedScope),
        caps,
      );
      const { raised } = await readSpend(scope, day, party);
      await raiseCaps(scope, day, party, { caps: { ...raised, ...caps }, actor: actor.id, reason });

      const woken: Resumed[] = [];
      for (const id of await pausedSessions(scope, raisedScope, subjectId)) {
        await services.store.journal.withSession({ tenant, id }, LATEST, async (session, append) => {
          if (exhaustedOf(session)?.scope !== raisedScope) return;
          await append(FROM_API, { type: 'agent.session.resumed', data: { actor: actor.id } });
          woken.push(asResumed(session));
        });
      }
      const held = await heldAgain(services.store, woken);
      return { ...(await budgetsOf(services, tenant, { subjectId, day })), resumed: woken.length - held.length, held };
    },
  ),

  route(
    'budgets.ofSession',
    'GET /v1/sessions/:id/budget',
    {
      access: STAFF,
      summary: "Read a session's spend against every cap that binds it",
      params: idParams,
      response: { 200: views.sessionBudgets },
    },
    (request, services) =>
      services.store.journal.withSession(sessionIn(request), LATEST, (session) => sessionBudgets(services, session)),
  ),

  route(
    'budgets.raiseSession',
    'POST /v1/sessions/:id/budget',
    {
      access: [],
      summary: "Raise a session's own caps, and resume it if a cap has paused it",
      params: idParams,
      keyed: true,
      body: views.raise,
      response: { 200: views.sessionBudgets },
    },
    async (request, services) => {
      const { journal } = services.store;
      const woken = await journal.withSession(sessionIn(request), LATEST, async (session, append) => {
        const caller = callerOf(request);
        if (earlierFact(session, caller)) return [];
        requireRaise(sessionAccount(session, services.policies(caller.actor.tenant).spend), request.body.caps);
        const by = { actor: caller.actor.id };
        const resume: Draft[] = exhaustedOf(session) ? [{ type: 'agent.session.resumed', data: by }] : [];
        const data = { ...by, ...request.body, request: caller.request };
        await append(FROM_API, [{ type: 'agent.budget_raised', data }, ...resume]);
        return resume.length > 0 ? [asResumed(session)] : [];
      });
      await heldAgain(services.store, woken);
      return journal.withSession(sessionIn(request), LATEST, (session) => sessionBudgets(services, session));
    },
  ),
];
