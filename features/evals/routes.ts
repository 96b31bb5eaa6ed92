import { type ApiServices, type App, callerOf, idParams, keyedHeaders, STAFF, sessionIn } from '../../api/context.ts';
import { errorFields } from '../../core/logger.ts';
import { pageOf } from '../../core/types/resources.ts';
import { BridleError, keyReused } from '../../values/errors.ts';
import { jsonObject, toJson } from '../../values/json.ts';
import { readBoard } from './board.ts';
import { scenarioOfSession } from './from-session.ts';
import { listGrades } from './grade-store.ts';
import { startEval } from './run.ts';
import { evalRequestedBy, listEvals, readEval } from './run-store.ts';
import { board, boardQuery, evalQuery, evalRun, evalSummary, grade, gradeQuery, newEval } from './schema/runs.ts';

const MAX_RUNS_AT_ONCE = 4;

export function evalRoutes(app: App, services: ApiServices): void {
  const { store, logger, closing: signal } = services;
  const running = new Map<Promise<unknown>, string>();
  app.addHook('onClose', () => Promise.all(running.keys()));

  app.post(
    '/v1/evals',
    {
      config: { access: [] },
      schema: {
        summary: 'Start an eval run. Models are called and paid for. No tool is',
        headers: keyedHeaders,
        body: newEval,
        response: { 202: evalSummary },
      },
    },
    async (asked, reply) => {
      const {
        actor: { tenant, id: actor },
        request,
      } = callerOf(asked);
      const scope = store.scope(tenant);
      const earlier = request && (await evalRequestedBy(scope, request));
      if (earlier && earlier.digest !== request.digest) throw keyReused();
      if (earlier) return reply.code(202).send(await readEval(scope, earlier.id));
      if ([...running.values()].filter((owner) => owner === tenant).length >= MAX_RUNS_AT_ONCE) {
        throw new BridleError('rate_limited', `${MAX_RUNS_AT_ONCE} eval runs are already going on`);
      }
      const defaults = { agent: services.defaultAgent };
      const starting = startEval(services, { ...asked.body, tenant, actor, defaults, request, signal });
      const over: Promise<unknown> = starting
        .then(
          ({ ended }) => ended,
          () => {},
        )
        .catch((error) => logger.error(errorFields(error), 'Could not store an eval run'))
        .finally(() => running.delete(over));
      running.set(over, tenant);
      return reply.code(202).send((await starting).started);
    },
  );

  app.get(
    '/v1/evals',
    {
      config: { access: STAFF },
      schema: {
        summary: 'List eval runs, newest first',
        querystring: evalQuery,
        response: { 200: pageOf(evalSummary) },
      },
    },
    ({ actor, query }) => listEvals(store.scope(actor.tenant), query),
  );

  app.get(
    '/v1/evals/:id',
    {
      config: { access: STAFF },
      schema: { summary: 'Read an eval run, with its trials so far', params: idParams, response: { 200: evalRun } },
    },
    ({ actor, params }) => readEval(store.scope(actor.tenant), params.id),
  );

  app.get(
    '/v1/sessions/:id/scenario',
    {
      config: { access: STAFF },
      schema: {
        summary: 'Give a session as a scenario that expects the same again',
        params: idParams,
        response: { 200: jsonObject },
      },
    },
    async ({ actor, params }) => jsonObject.parse(toJson(await scenarioOfSession(store, sessionIn({ actor, params })))),
  );

  app.get(
    '/v1/grades',
    {
      config: { access: STAFF },
      schema: {
        summary: 'List the grades of production turns, newest first',
        querystring: gradeQuery,
        response: { 200: pageOf(grade) },
      },
    },
    ({ actor, query }) => listGrades(store.scope(actor.tenant), query),
  );

  app.get(
    '/v1/gradeboard',
    {
      config: { access: STAFF },
      schema: {
        summary: 'Scores by bundle version, regressions, production grades and replay verdicts',
        querystring: boardQuery,
        response: { 200: board },
      },
    },
    ({ actor, query }) => readBoard(store.scope(actor.tenant), query.days),
  );
}
