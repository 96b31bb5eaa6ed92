import { must } from '../../core/session/state.ts';
import * as resources from '../../core/types/resources.ts';
import * as requests from '../../resources/requests.ts';
import { lineView, sessionView, turnView } from '../../resources/views.ts';
import { ifErased, LATEST } from '../../store/journal.ts';
import { listSessions } from '../../store/listings.ts';
import { actorUploader } from '../attachments.ts';
import {
  type ApiServices,
  type App,
  callerOf,
  idParams,
  keyedHeaders,
  STAFF,
  sessionIn,
  whileConnected,
} from '../context.ts';
import { erasedConversation, erasedView } from '../erased-sessions.ts';
import { controlSession, sendWithFiles, startSession, waitForTurn } from '../sessions.ts';

const CONTROLS: Record<requests.Control, string> = {
  stop: 'End the open turn: abort its model call, withdraw its proposals, and wait for an effect that has started',
  suspend: 'Start no further step until the session is resumed',
  resume: 'Go on with a suspended session',
  close: 'Stop the open turn and end the session for good',
};

export function sessionRoutes(app: App, services: ApiServices): void {
  const { journal, scope } = services.store;

  app.post(
    '/v1/sessions',
    {
      config: { access: ['operator'] },
      schema: {
        summary: 'Start a session, with a first message if there is an input',
        headers: keyedHeaders,
        body: requests.newSession,
        response: { 201: resources.session },
      },
    },
    async (request, reply) => {
      const accepted = await startSession(services, callerOf(request), request.body);
      if (request.body.wait) await waitForTurn(services, accepted, whileConnected(services, reply));
      return reply.code(201).send(await journal.withSession(accepted.session, 0, sessionView));
    },
  );

  app.get(
    '/v1/sessions',
    {
      config: { access: STAFF },
      schema: {
        summary: 'List sessions, newest first',
        querystring: requests.sessionQuery,
        response: { 200: resources.pageOf(resources.sessionSummary) },
      },
    },
    ({ actor, query }) => listSessions(services.store.scope(actor.tenant), query),
  );

  app.get(
    '/v1/sessions/:id',
    {
      config: { access: STAFF },
      schema: { summary: 'Read a session', params: idParams, response: { 200: resources.session } },
    },
    (request) =>
      journal
        .withSession(sessionIn(request), LATEST, sessionView)
        .catch(ifErased(() => erasedView(scope(request.actor.tenant), request.params.id))),
  );

  app.post(
    '/v1/sessions/:id/messages',
    {
      config: { access: ['operator'] },
      schema: {
        summary: 'Send a message. After an idle timeout it opens a linked session, whose id is in the answer',
        params: idParams,
        headers: keyedHeaders,
        body: requests.newMessage,
        response: { 200: resources.turn, 202: resources.turn },
      },
    },
    async (request, reply) => {
      const { input: text, attachments: asked, wait } = request.body;
      const by = () => actorUploader(request.actor);
      const accepted = await sendWithFiles(services, callerOf(request), sessionIn(request), { text, asked, by });
      if (wait) await waitForTurn(services, accepted, whileConnected(services, reply));
      const turn = await journal.withSession(accepted.session, 0, (session) =>
        turnView(session, must(session.turns.get(accepted.turnId ?? ''), 'turn')),
      );
      const goesOn = turn.status === 'running' || turn.status === 'waiting';
      const stillWorking = goesOn && (turn.state === 'open' || turn.state === 'queued');
      return reply.code(wait && !stillWorking ? 200 : 202).send(turn);
    },
  );

  app.get(
    '/v1/sessions/:id/messages',
    {
      config: { access: STAFF },
      schema: {
        summary: 'List the conversation, by default oldest first',
        params: idParams,
        querystring: requests.messageQuery,
        response: { 200: resources.pageOf(resources.conversationItem) },
      },
    },
    (request) => {
      const { cursor, limit, order } = request.query;
      function page<Line>(lines: Line[], view: (line: Line) => resources.ConversationItem) {
        if (order === 'newest') {
          const end = Math.min(Number(cursor ?? lines.length), lines.length);
          const start = Math.max(end - limit, 0);
          return { items: lines.slice(start, end).map(view).reverse(), next: start > 0 ? String(start) : null };
        }
        const start = Number(cursor ?? 0);
        const end = start + limit;
        return { items: lines.slice(start, end).map(view), next: end < lines.length ? String(end) : null };
      }
      const remaining = () => erasedConversation(services.store, sessionIn(request));
      return journal
        .withSession(sessionIn(request), LATEST, (session) =>
          page(session.conversation, (line) => lineView(session, line)),
        )
        .catch(ifErased(async () => page(await remaining(), (item) => item)));
    },
  );

  for (const action of requests.control.options) {
    app.post(
      `/v1/sessions/:id/${action}`,
      {
        config: { access: ['operator'] },
        schema: {
          summary: CONTROLS[action],
          params: idParams,
          headers: keyedHeaders,
          response: { 202: resources.session.pick({ id: true, status: true }) },
        },
      },
      async (request, reply) =>
        reply.code(202).send(await controlSession(services, callerOf(request), sessionIn(request), action)),
    );
  }
}
