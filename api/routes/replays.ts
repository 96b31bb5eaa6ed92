import { eventsOfRun, runReplay } from '../../audit/runs.ts';
import { pageOf } from '../../core/types/resources.ts';
import { sessionEventOf } from '../../resources/events.ts';
import { newReplay, replay, replayQuery, replaySummary } from '../../resources/replays.ts';
import { positionQuery } from '../../resources/requests.ts';
import { listReplays, readReplay, replayRequestedBy } from '../../store/replays.ts';
import { keyReused } from '../../values/errors.ts';
import { type ApiServices, type App, callerOf, idParams, keyedHeaders, STAFF, sessionIn } from '../context.ts';

export function replayRoutes(app: App, services: ApiServices): void {
  const { store } = services;

  app.post(
    '/v1/sessions/:id/replays',
    {
      config: { access: ['auditor'] },
      schema: {
        summary: 'Run the session again from its record, compare, and store the run. No tool is called',
        params: idParams,
        headers: keyedHeaders,
        body: newReplay,
        response: { 200: replay },
      },
    },
    async (asked) => {
      const { actor, request } = callerOf(asked);
      const scope = store.scope(actor.tenant);
      const earlier = request && (await replayRequestedBy(scope, asked.params.id, request));
      if (!earlier)
        return runReplay(services, sessionIn(asked), {
          ...asked.body,
          actor: actor.id,
          request,
          signal: services.closing,
        });
      if (earlier.digest !== request.digest) throw keyReused();
      return readReplay(scope, earlier.id);
    },
  );

  app.get(
    '/v1/replays',
    {
      config: { access: STAFF },
      schema: {
        summary: 'List replay runs, newest first',
        querystring: replayQuery,
        response: { 200: pageOf(replaySummary) },
      },
    },
    ({ actor, query }) => listReplays(store.scope(actor.tenant), query),
  );

  app.get(
    '/v1/replays/:id',
    {
      config: { access: STAFF },
      schema: { summary: 'Read a replay run, with its diff', params: idParams, response: { 200: replay } },
    },
    ({ actor, params }) => readReplay(store.scope(actor.tenant), params.id),
  );

  app.get(
    '/v1/replays/:id/events',
    {
      config: { access: STAFF },
      schema: {
        summary: 'List the events that a replay run produced',
        params: idParams,
        querystring: positionQuery,
        response: { 200: pageOf(sessionEventOf(services.store.rulebook.events)) },
      },
      serializerCompiler: () => JSON.stringify,
    },
    async ({ actor, params, query }) => {
      const scope = store.scope(actor.tenant);
      return eventsOfRun(scope, await readReplay(scope, params.id), Number(query.cursor ?? 0), query.limit);
    },
  );
}
