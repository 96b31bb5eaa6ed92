import { z } from 'zod';
import * as resources from '../../core/types/resources.ts';
import { sessionEventOf } from '../../resources/events.ts';
import * as requests from '../../resources/requests.ts';
import { toPage } from '../../store/database.ts';
import { readEvents } from '../../store/event-log.ts';
import { type ApiServices, type App, idParams, STAFF, sessionIn, whileConnected } from '../context.ts';
import { jsonOrStream } from '../openapi.ts';
import { follow, sendStream, streamHeaders } from '../stream.ts';

export function auditRoutes(app: App, services: ApiServices): void {
  const eventPage = resources.pageOf(sessionEventOf(services.store.rulebook.events));
  const { store } = services;

  app.get(
    '/v1/sessions/:id/events',
    {
      config: { access: STAFF, documented: { response: { 200: jsonOrStream(eventPage) } } },
      schema: {
        summary: 'List the events after a cursor. With Accept: text/event-stream, follow them live',
        params: idParams,
        headers: streamHeaders,
        querystring: requests.positionQuery,
        response: { 200: eventPage, 204: z.undefined().describe('The stream has ended') },
      },
      // Events are sent exactly as they were stored, whichever version wrote them.
      serializerCompiler: () => JSON.stringify,
    },
    async (request, reply) => {
      const session = sessionIn(request);
      const { accept, 'last-event-id': lastEventId } = request.headers;
      const { cursor, limit } = request.query;
      const after = Number(lastEventId ?? cursor ?? 0);
      const { seq, closed } = await store.following.head(session);

      if (!String(accept).includes('text/event-stream')) {
        const stored = await readEvents(store.scope(session.tenant), session.id, after, limit + 1);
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
      const frames = follow(store, session, { after, liveAfter: seq, resumed: lastEventId !== undefined, signal });
      return sendStream(reply, frames, signal);
    },
  );
}
