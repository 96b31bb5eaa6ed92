import { callerOf, idParams, sessionIn, whileConnected } from '../../api/context.ts';
import { route } from '../../api/route.ts';
import { waitForTurn } from '../../api/sessions.ts';
import { session } from '../../core/types/resources.ts';
import { sessionView } from '../../resources/views.ts';
import { forkSession } from './fork.ts';
import { newFork } from './request.ts';

export const routes = [
  route(
    'sessions.fork',
    'POST /v1/sessions/:id/forks',
    {
      access: ['operator'],
      summary: 'Start a session that goes on from a turn or an event of this one, and repeats none of its effects',
      params: idParams,
      keyed: true,
      body: newFork,
      response: { 201: session },
    },
    async (request, services, reply) => {
      const accepted = await forkSession(services, callerOf(request), sessionIn(request), request.body);
      if (request.body.wait) await waitForTurn(services, accepted, whileConnected(services, reply));
      return reply.code(201).send(await services.store.journal.withSession(accepted.session, 0, sessionView));
    },
  ),
];
