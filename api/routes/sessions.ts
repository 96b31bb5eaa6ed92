import { must } from '../../core/session/state.ts';
import { leadsOn } from '../../core/types/codes.ts';
import * as resources from '../../core/types/resources.ts';
import * as requests from '../../resources/requests.ts';
import { lineView, sessionView, turnView } from '../../resources/views.ts';
import { ifErased, LATEST } from '../../store/journal.ts';
import { listSessions } from '../../store/listings.ts';
import { actorUploader } from '../attachments.ts';
import { answerCall } from '../client-results.ts';
import { callerOf, idParams, STAFF, sessionIn, whileConnected } from '../context.ts';
import { supplyCredentials } from '../credentials.ts';
import { erasedConversation, erasedView } from '../erased-sessions.ts';
import { route } from '../route.ts';
import {
  controlSession,
  currentSession,
  lastSuccessor,
  sendWithFiles,
  startSession,
  waitForTurn,
} from '../sessions.ts';

const controlled = resources.session.pick({ id: true, status: true });

const controlRoute = <Action extends requests.Control>(action: Action, summary: string) =>
  route(
    `sessions.${action}`,
    `POST /v1/sessions/:id/${action}`,
    {
      access: ['operator'],
      summary,
      params: idParams,
      keyed: true,
      response: { 202: controlled },
    },
    async (request, services, reply) =>
      reply.code(202).send(await controlSession(services, callerOf(request), sessionIn(request), action)),
  );

export const sessionRoutes = [
  route(
    'sessions.create',
    'POST /v1/sessions',
    {
      access: ['operator'],
      summary: 'Start a session, with a first message if there is an input',
      keyed: true,
      body: requests.newSession,
      response: { 201: resources.session },
    },
    async (request, services, reply) => {
      const accepted = await startSession(services, callerOf(request), request.body);
      if (request.body.wait) await waitForTurn(services, accepted, whileConnected(services, reply));
      return reply.code(201).send(await services.store.journal.withSession(accepted.session, 0, sessionView));
    },
  ),

  route(
    'sessions.list',
    'GET /v1/sessions',
    {
      access: STAFF,
      summary: 'List sessions, newest first',
      querystring: requests.sessionQuery,
      response: { 200: resources.pageOf(resources.sessionSummary) },
    },
    ({ actor, query }, { store }) => listSessions(store.scope(actor.tenant), query),
  ),

  route(
    'sessions.get',
    'GET /v1/sessions/:id',
    { access: STAFF, summary: 'Read a session', params: idParams, response: { 200: resources.session } },
    async (request, { store }) => {
      const ref = sessionIn(request);
      const view = await store.journal
        .withSession(ref, LATEST, sessionView)
        .catch(ifErased(() => erasedView(store.scope(ref.tenant), ref.id)));
      return leadsOn(view.closeReason) ? { ...view, continuedIn: await lastSuccessor(store, ref) } : view;
    },
  ),

  route(
    'sessions.send',
    'POST /v1/sessions/:id/messages',
    {
      access: ['operator'],
      summary: 'Send a message. After an idle timeout it opens a linked session, whose id is in the answer',
      params: idParams,
      keyed: true,
      body: requests.newMessage,
      bodyRequired: true,
      response: { 200: resources.turn, 202: resources.turn },
    },
    async (request, services, reply) => {
      const { wait } = request.body;
      const by = () => actorUploader(request.actor);
      const accepted = await sendWithFiles(services, callerOf(request), sessionIn(request), request.body, by);
      if (wait) await waitForTurn(services, accepted, whileConnected(services, reply));
      const turn = await services.store.journal.withSession(accepted.session, 0, (session) =>
        turnView(session, must(session.turns.get(accepted.turnId ?? ''), 'turn')),
      );
      const goesOn = turn.status === 'running' || turn.status === 'waiting';
      const stillWorking = goesOn && (turn.state === 'open' || turn.state === 'queued');
      return reply.code(wait && !stillWorking ? 200 : 202).send(turn);
    },
  ),

  route(
    'sessions.supplyCredentials',
    'POST /v1/sessions/:id/credentials',
    {
      access: ['operator'],
      summary: "Give a session its user's credentials, or fresh ones. Calls that wait for them go on",
      params: idParams,
      body: requests.newCredentials,
      response: { 200: resources.session },
    },
    async (request, services) => {
      const session = await currentSession(services.store, sessionIn(request));
      await supplyCredentials(services, request.actor, session, request.body.credentials);
      return services.store.journal.withSession(session, 0, sessionView);
    },
  ),

  route(
    'sessions.answerCall',
    'POST /v1/sessions/:id/calls/:callId/result',
    {
      access: ['operator'],
      summary: 'Give the result of a client tool, or its error',
      params: idParams.extend({ callId: idParams.shape.id }),
      keyed: true,
      body: requests.callResult,
      bodyRequired: true,
      response: { 200: resources.session },
    },
    async (request, services) => {
      await answerCall(services, callerOf(request), sessionIn(request), request.params.callId, request.body);
      return services.store.journal.withSession(sessionIn(request), 0, sessionView);
    },
  ),

  route(
    'sessions.messages',
    'GET /v1/sessions/:id/messages',
    {
      access: STAFF,
      summary: 'List the conversation, by default oldest first',
      params: idParams,
      querystring: requests.messageQuery,
      response: { 200: resources.pageOf(resources.conversationItem) },
    },
    (request, { store }) => {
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
      const remaining = () => erasedConversation(store, sessionIn(request));
      return store.journal
        .withSession(sessionIn(request), LATEST, (session) =>
          page(session.conversation, (line) => lineView(session, line, request.actor.id)),
        )
        .catch(ifErased(async () => page(await remaining(), (item) => item)));
    },
  ),

  route(
    'sessions.stop',
    'POST /v1/sessions/:id/stop',
    {
      access: ['operator'],
      summary:
        'End the open turn: abort its model call, withdraw its proposals, and wait for an effect that has started',
      params: idParams,
      keyed: true,
      body: requests.stop,
      response: { 202: controlled },
    },
    async (request, services, reply) =>
      reply.code(202).send(await controlSession(services, callerOf(request), sessionIn(request), 'stop', request.body)),
  ),
  controlRoute('suspend', 'Start no further step until the session is resumed'),
  controlRoute('resume', 'Go on with a suspended session'),
  controlRoute('close', 'Stop the open turn and end the session for good'),
];
