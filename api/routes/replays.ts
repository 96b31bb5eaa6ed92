import { eventsOfRun, runReplay } from '../../audit/runs.ts';
import { pageOf } from '../../core/types/resources.ts';
import { sessionEventOf } from '../../resources/events.ts';
import { newReplay, replay, replayQuery, replaySummary } from '../../resources/replays.ts';
import { positionQuery } from '../../resources/requests.ts';
import { listReplays, readReplay, replayRequestedBy } from '../../store/replays.ts';
import { keyReused } from '../../values/errors.ts';
import { type ApiServices, callerOf, idParams, STAFF, sessionIn } from '../context.ts';
import { route } from '../route.ts';

export const replayRoutes = [
  route(
    'sessions.replay',
    'POST /v1/sessions/:id/replays',
    {
      access: ['auditor'],
      summary: 'Run the session again from its record, compare, and store the run. No tool is called',
      params: idParams,
      keyed: true,
      body: newReplay,
      response: { 200: replay },
    },
    async (asked, services) => {
      const { actor, request } = callerOf(asked);
      const scope = services.store.scope(actor.tenant);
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
  ),

  route(
    'replays.list',
    'GET /v1/replays',
    {
      access: STAFF,
      summary: 'List replay runs, newest first',
      querystring: replayQuery,
      response: { 200: pageOf(replaySummary) },
    },
    ({ actor, query }, { store }) => listReplays(store.scope(actor.tenant), query),
  ),

  route(
    'replays.get',
    'GET /v1/replays/:id',
    { access: STAFF, summary: 'Read a replay run, with its diff', params: idParams, response: { 200: replay } },
    ({ actor, params }, { store }) => readReplay(store.scope(actor.tenant), params.id),
  ),

  route(
    'replays.events',
    'GET /v1/replays/:id/events',
    {
      access: STAFF,
      summary: 'List the events that a replay run produced',
      params: idParams,
      querystring: positionQuery,
      response: ({ store }: ApiServices) => ({ 200: pageOf(sessionEventOf(store.rulebook.events)) }),
      verbatim: true,
    },
    async ({ actor, params, query }, { store }) => {
      const scope = store.scope(actor.tenant);
      return eventsOfRun(scope, await readReplay(scope, params.id), Number(query.cursor ?? 0), query.limit);
    },
  ),
];
