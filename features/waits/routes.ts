import { callerOf, idParams } from '../../api/context.ts';
import { route } from '../../api/route.ts';
import { raiseInSession, raiseInTenant } from './raise.ts';
import { newEvent, newSessionEvent, raisedEvent } from './schema.ts';

const raising = { access: ['operator'], keyed: true, bodyRequired: true, response: { 200: raisedEvent } } as const;

export const routes = [
  route(
    'events.raise',
    'POST /v1/events',
    { ...raising, summary: 'Raise an event for the sessions that wait for it, or are about to', body: newEvent },
    (request, services) => raiseInTenant(services, callerOf(request), request.body),
  ),

  route(
    'sessions.raiseEvent',
    'POST /v1/sessions/:id/raised-events',
    {
      ...raising,
      summary: 'Raise an event for one session, which keeps it until it waits for it',
      params: idParams,
      body: newSessionEvent,
    },
    (request, services) => raiseInSession(services, callerOf(request), request.params.id, request.body),
  ),
];
