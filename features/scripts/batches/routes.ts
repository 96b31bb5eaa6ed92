import { type ApiServices, earlierFact, idParams, STAFF, sessionIn } from '../../../api/context.ts';
import { DECIDERS, deciderOf } from '../../../api/delegation.ts';
import { route } from '../../../api/route.ts';
import { undosOf } from '../../../api/undo.ts';
import { FROM_API } from '../../../core/events/index.ts';
import { pageOf } from '../../../core/types/resources.ts';
import { firstRowOf } from '../../../resources/batches.ts';
import { batchSummary } from '../../../resources/overviews.ts';
import { LATEST } from '../../../store/journal.ts';
import { getReviewItem } from '../../../store/listings.ts';
import { BridleError } from '../../../values/errors.ts';
import { factsOf } from './decide.ts';
import { listBatches } from './list.ts';
import { type Batch, batch, batchDecision, batchQuery, scriptRun } from './schema.ts';
import { scriptRunsOf } from './script-runs.ts';
import { batchView } from './view.ts';

async function findBatch({ store }: ApiServices, tenant: string, id: string) {
  const first = await getReviewItem(store.scope(tenant), 'proposal', firstRowOf(id));
  if (first?.batchId !== id) throw new BridleError('not_found', `There is no batch ${id}`);
  return { first, ref: { tenant, id: first.sessionId } };
}

async function withUndos(services: ApiServices, tenant: string, view: Batch): Promise<Batch> {
  const executed = view.rows.filter(({ status }) => status === 'executed').map(({ id }) => id);
  const undos = await undosOf(services, tenant, executed);
  return { ...view, rows: view.rows.map((row) => ({ ...row, undo: undos.get(row.id) })) };
}

export const routes = [
  route(
    'batches.list',
    'GET /v1/batches',
    {
      access: STAFF,
      summary: 'List the batches that have more than one row, oldest first',
      querystring: batchQuery,
      response: { 200: pageOf(batchSummary) },
    },
    ({ actor, query }, { store }) => listBatches(store.scope(actor.tenant), query),
  ),

  route(
    'batches.get',
    'GET /v1/batches/:id',
    {
      access: [...STAFF, 'integration'],
      summary: 'Read a batch, with its rows, totals and outliers',
      params: idParams,
      response: { 200: batch },
    },
    async ({ actor, params: { id } }, services) => {
      const { ref } = await findBatch(services, actor.tenant, id);
      const view = await services.store.journal.withSession(ref, LATEST, (session) => batchView(session, id, actor));
      return withUndos(services, actor.tenant, view);
    },
  ),

  route(
    'batches.decide',
    'POST /v1/batches/:id/decision',
    {
      access: DECIDERS,
      summary: 'Approve and strike exactly these rows, all or none. A refusal lists the rows that caused it',
      params: idParams,
      keyed: true,
      body: batchDecision,
      bodyRequired: true,
      response: { 200: batch },
    },
    async (request, services) => {
      const { actor, params, body } = request;
      const { first, ref } = await findBatch(services, actor.tenant, params.id);
      const caller = await deciderOf(services, request, body.for, first);
      const view = await services.store.journal.withSession(ref, LATEST, async (session, append) => {
        if (!earlierFact(session, caller)) await append(FROM_API, factsOf(session, caller, params.id, body));
        return batchView(session, params.id, caller.actor);
      });
      return withUndos(services, actor.tenant, view);
    },
  ),

  route(
    'sessions.scripts',
    'GET /v1/sessions/:id/scripts',
    {
      access: STAFF,
      summary: "List a session's scripts, with their code and how many calls each made",
      params: idParams,
      response: { 200: pageOf(scriptRun) },
    },
    async (request, { store }) => ({
      items: await store.journal.withSession(sessionIn(request), LATEST, scriptRunsOf),
      next: null,
    }),
  ),
];
