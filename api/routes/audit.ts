import { z } from 'zod';
import * as resources from '../../core/types/resources.ts';
import { sessionEventOf } from '../../resources/events.ts';
import * as requests from '../../resources/requests.ts';
import { toPage } from '../../store/database.ts';
import { readEvents } from '../../store/event-log.ts';
import { type ApiServices, idParams, STAFF, sessionIn, whileConnected } from '../context.ts';
import { jsonOrStream } from '../openapi.ts';
import { route } from '../route.ts';
import { follow, sendStream, streamHeaders } from '../stream.ts';

const eventPageOf = ({ store }: ApiServices) => resources.pageOf(sessionEventOf(store.rulebook.events));

export const auditRoutes = [
  route(
    'sessions.events',
    'GET /v1/sessions/:id/events',
    {
      access: STAFF,
      options: (services: ApiServices) => ({
        config: { documented: { response: { 200: jsonOrStream(eventPageOf(services)) } } },
      }),
      summary: 'List the events after a cursor. With Accept: text/event-stream, follow them live',
      params: idParams,
      headers: streamHeaders,
      querystring: requests.positionQuery,
      response: (services: ApiServices) => ({
        200: eventPageOf(services),
        204: z.undefined().describe('The stream has ended'),
      }),
      // Events are sent exactly as they were stored, whichever version wrote them.
      verbatim: true,
    },
    async (request, services, reply) => {
      const session = sessionIn(request);
      const { accept, 'last-event-id': lastEventId } = request.headers;
      const { cursor, limit } = request.query;
      const after = Number(lastEventId ?? cursor ?? 0);
      const { seq, closed } = await services.store.following.head(session);

      if (!String(accept).includes('text/event-stream')) {
        const stored = await readEvents(services.store.scope(session.tenant), session.id, after, limit + 1);
        return toPage(
          stored,
          limit,
          ({ event }) => String(event.seq),
          ({ event }) => event,
        );
      }
      // This is what tells an EventSource not to reconnect.
      if (closed && after >= seq) return reply.code(204).send(undefined);
      const signal = whileConnected(services, reply);
      const frames = follow(services.store, session, {
        after,
        liveAfter: seq,
        resumed: lastEventId !== undefined,
        signal,
      });
      return sendStream(reply, frames, signal);
    },
  ),
];
