import type { z } from 'zod';
import { type ApiServices, callerOf, idParams, STAFF, sessionIn } from '../../api/context.ts';
import { routeWith } from '../../api/route.ts';
import { errorFields } from '../../core/logger.ts';
import { pageOf } from '../../core/types/resources.ts';
import { BridleError, keyReused } from '../../values/errors.ts';
import { jsonObject, toJson } from '../../values/json.ts';
import { board, boardQuery, evalQuery, evalRun, evalSummary, grade, gradeQuery, newEval } from './schema/runs.ts';
import type { Scenario } from './schema/scenario.ts';

const MAX_RUNS_AT_ONCE = 4;

const scenarioAsJson = jsonObject as z.ZodType as z.ZodType<Scenario, Scenario>;

export interface EvalServices extends ApiServices {
  /** The runs that are going on in this process, each with its tenant. */
  running: Map<Promise<unknown>, string>;
}

const route = routeWith<EvalServices>();

export const routes = [
  route(
    'evals.start',
    'POST /v1/evals',
    {
      access: [],
      summary: 'Start an eval run. Models are called and paid for. No tool is',
      keyed: true,
      body: newEval,
      bodyRequired: true,
      response: { 202: evalSummary },
    },
    async (asked, services, reply) => {
      const { evalRequestedBy, readEval } = await import('./run-store.ts');
      const { startEval } = await import('./run.ts');
      const {
        actor: { tenant, id: actor },
        request,
      } = callerOf(asked);
      const scope = services.store.scope(tenant);
      const earlier = request && (await evalRequestedBy(scope, request));
      if (earlier && earlier.digest !== request.digest) throw keyReused();
      if (earlier) return reply.code(202).send(await readEval(scope, earlier.id));
      if ([...services.running.values()].filter((owner) => owner === tenant).length >= MAX_RUNS_AT_ONCE) {
        throw new BridleError('rate_limited', `${MAX_RUNS_AT_ONCE} eval runs are already going on`);
      }
      const defaults = { agent: services.defaultAgent };
      const starting = startEval(services, {
        ...asked.body,
        tenant,
        actor,
        defaults,
        request,
        signal: services.closing,
      });
      const over: Promise<unknown> = starting
        .then(
          ({ ended }) => ended,
          () => {},
        )
        .catch((error) => services.logger.error(errorFields(error), 'Could not store an eval run'))
        .finally(() => services.running.delete(over));
      services.running.set(over, tenant);
      return reply.code(202).send((await starting).started);
    },
  ),

  route(
    'evals.list',
    'GET /v1/evals',
    {
      access: STAFF,
      summary: 'List eval runs, newest first',
      querystring: evalQuery,
      response: { 200: pageOf(evalSummary) },
    },
    async ({ actor, query }, { store }) => {
      const { listEvals } = await import('./run-store.ts');
      return listEvals(store.scope(actor.tenant), query);
    },
  ),

  route(
    'evals.get',
    'GET /v1/evals/:id',
    {
      access: STAFF,
      summary: 'Read an eval run, with its trials so far',
      params: idParams,
      response: { 200: evalRun },
    },
    async ({ actor, params }, { store }) => {
      const { readEval } = await import('./run-store.ts');
      return readEval(store.scope(actor.tenant), params.id);
    },
  ),

  route(
    'evals.scenarioOf',
    'GET /v1/sessions/:id/scenario',
    {
      access: STAFF,
      summary: 'Give a session as a scenario that expects the same again',
      params: idParams,
      response: { 200: scenarioAsJson },
    },
    async ({ actor, params }, { store }) => {
      const { scenarioOfSession } = await import('./from-session.ts');
      return scenarioAsJson.parse(toJson(await scenarioOfSession(store, sessionIn({ actor, params }))));
    },
  ),

  route(
    'gradeboard.grades',
    'GET /v1/grades',
    {
      access: STAFF,
      summary: 'List the grades of production turns, newest first',
      querystring: gradeQuery,
      response: { 200: pageOf(grade) },
    },
    async ({ actor, query }, { store }) => {
      const { listGrades } = await import('./grade-store.ts');
      return listGrades(store.scope(actor.tenant), query);
    },
  ),

  route(
    'gradeboard.get',
    'GET /v1/gradeboard',
    {
      access: STAFF,
      summary: 'Scores by bundle version, regressions, production grades and replay verdicts',
      querystring: boardQuery,
      response: { 200: board },
    },
    async ({ actor, query }, { store }) => {
      const { readBoard } = await import('./board.ts');
      return readBoard(store.scope(actor.tenant), query.days);
    },
  ),
];
