import { z } from 'zod';
import { idParams, STAFF, sessionIn } from '../../api/context.ts';
import { routeWith } from '../../api/route.ts';
import { LATEST } from '../../store/journal.ts';
import { BridleError } from '../../values/errors.ts';
import {
  type CallView,
  callTicket,
  callView,
  type Disclosure,
  disclosure,
  newCall,
  STREAM_PATH,
  TICKET_MS,
} from './schema.ts';
import { isFull, type PhoneServices } from './serving.ts';
import { callViewOf } from './views.ts';

const disclosuresOf = ({ voice }: PhoneServices): Disclosure[] =>
  Object.entries(voice?.disclosures ?? {}).map(([jurisdiction, { text }]) => ({ jurisdiction, text }));

const route = routeWith<PhoneServices>();

export const routes = [
  route(
    'calls.disclosures',
    'GET /v1/calls/disclosures',
    {
      access: STAFF,
      summary: 'What a speaker must be told, by jurisdiction. There are none unless the config has voice',
      response: { 200: z.object({ items: z.array(disclosure) }) },
    },
    async (_, services) => ({ items: disclosuresOf(services) }),
  ),

  route(
    'calls.start',
    'POST /v1/calls',
    {
      access: ['operator'],
      summary: `Start a voice session of your own, and get a ticket for the WebSocket at ${STREAM_PATH}. A repeat starts another`,
      body: newCall,
      response: { 201: callTicket },
    },
    async ({ actor, body, grant }, services, reply) => {
      const shown = disclosuresOf(services).find(({ jurisdiction }) => jurisdiction === body.jurisdiction);
      if (!shown)
        throw new BridleError('invalid_request', 'jurisdiction: voice.disclosures in the config does not have it');
      if (isFull(services))
        throw new BridleError('rate_limited', 'This process holds as many calls as voice.maxCalls allows');
      const { startMicrophoneCall } = await import('./voice/microphone.ts');
      const started = await startMicrophoneCall(services, { actor, grant }, body, shown);
      return reply.code(201).header('cache-control', 'no-store').send(started);
    },
  ),

  route(
    'calls.get',
    'GET /v1/sessions/:id/call',
    {
      access: STAFF,
      summary: "A call's state, its transcript, and its recording",
      params: idParams,
      response: { 200: callView },
    },
    (request, services) =>
      services.store.journal.withSession(sessionIn(request), LATEST, (session): CallView => {
        const view = callViewOf(session);
        // Nobody reports the end of a microphone's call if its process has died, or if its stream never came.
        const isOverdue = Date.now() - Date.parse(session.startedAt) > TICKET_MS + (services.voice?.maxDuration ?? 0);
        return view.status === 'live' && isOverdue ? { ...view, status: 'ended', reason: 'lost' } : view;
      }),
  ),
];
