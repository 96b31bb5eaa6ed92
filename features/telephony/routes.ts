import { z } from 'zod';
import { type App, idParams, STAFF, sessionIn } from '../../api/context.ts';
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

export function callRoutes(app: App, services: PhoneServices): void {
  const { store } = services;

  app.get(
    '/v1/calls/disclosures',
    {
      config: { access: STAFF },
      schema: {
        summary: 'What a speaker must be told, by jurisdiction. There are none unless the config has voice',
        response: { 200: z.object({ items: z.array(disclosure) }) },
      },
    },
    async () => ({ items: disclosuresOf(services) }),
  );

  app.post(
    '/v1/calls',
    {
      config: { access: ['operator'] },
      schema: {
        summary: `Start a voice session of your own, and get a ticket for the WebSocket at ${STREAM_PATH}. A repeat starts another`,
        body: newCall,
        response: { 201: callTicket },
      },
    },
    async ({ actor, body, grant }, reply) => {
      const shown = disclosuresOf(services).find(({ jurisdiction }) => jurisdiction === body.jurisdiction);
      if (!shown)
        throw new BridleError('invalid_request', 'jurisdiction: voice.disclosures in the config does not have it');
      if (isFull(services))
        throw new BridleError('rate_limited', 'This process holds as many calls as voice.maxCalls allows');
      const { startMicrophoneCall } = await import('./voice/microphone.ts');
      const started = await startMicrophoneCall(services, { actor, grant }, body, shown);
      return reply.code(201).header('cache-control', 'no-store').send(started);
    },
  );

  app.get(
    '/v1/sessions/:id/call',
    {
      config: { access: STAFF },
      schema: {
        summary: "A call's state, its transcript, and its recording",
        params: idParams,
        response: { 200: callView },
      },
    },
    (request) =>
      store.journal.withSession(sessionIn(request), LATEST, (session): CallView => {
        const view = callViewOf(session);
        // Nobody reports the end of a microphone's call if its process has died, or if its stream never came.
        const isOverdue = Date.now() - Date.parse(session.startedAt) > TICKET_MS + (services.voice?.maxDuration ?? 0);
        return view.status === 'live' && isOverdue ? { ...view, status: 'ended', reason: 'lost' } : view;
      }),
  );
}
