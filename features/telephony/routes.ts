import { z } from 'zod';
import { requireModels } from '../../activities/agents.ts';
import { type Identity, openSession } from '../../activities/open-session.ts';
import { type ApiServices, type App, idParams, STAFF, sessionIn } from '../../api/context.ts';
import { watchGrant } from '../../api/grant.ts';
import { profileFor } from '../../api/sessions.ts';
import type { Actor } from '../../core/types/identity.ts';
import { LATEST } from '../../store/journal.ts';
import { BridleError } from '../../values/errors.ts';
import { type CallView, callTicket, callView, type Disclosure, disclosure, type NewCall, newCall } from './schema.ts';
import { isRevoked } from './store.ts';
import { callViewOf } from './views.ts';
import { holdCall } from './voice/call.ts';
import { MediaWithheld } from './voice/metering.ts';
import { voiceModelsOf } from './voice/models.ts';
import { acceptStreams, isFull, issueTicket, TICKET_MS } from './voice/streams.ts';

const STREAM_PATH = '/v1/calls/stream';

const disclosuresOf = ({ voice }: ApiServices): Disclosure[] =>
  Object.entries(voice?.disclosures ?? {}).map(([jurisdiction, { text }]) => ({ jurisdiction, text }));

function identityOf(services: ApiServices, actor: Actor, asked: NewCall): Identity {
  const profile = profileFor(services, actor, asked);
  const agent = requireModels(services.agents(profile));
  if (agent.output) throw new BridleError('invalid_request', 'agent: its replies are JSON, which cannot be spoken');
  try {
    voiceModelsOf(agent);
  } catch (error) {
    throw error instanceof MediaWithheld ? new BridleError('invalid_request', `agent: ${error.message}`) : error;
  }
  const { tenant: _, ...role } = profile;
  return {
    ...role,
    actor: actor.id,
    expertise: actor.expertise,
    routeId: 'voice/microphone',
    entryChannel: 'voice',
    dataPlanes: agent.dataPlanes,
    parentSessionId: null,
    previousSessionId: null,
    subject: null,
    metadata: {},
    correlationId: null,
  };
}

export function callRoutes(app: App, services: ApiServices): void {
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
    async ({ actor, body, grant: { keyId, expiresAt } }, reply) => {
      const shown = disclosuresOf(services).find(({ jurisdiction }) => jurisdiction === body.jurisdiction);
      if (!shown)
        throw new BridleError('invalid_request', 'jurisdiction: voice.disclosures in the config does not have it');
      if (isFull(services))
        throw new BridleError('rate_limited', 'This process holds as many calls as voice.maxCalls allows');
      const { session } = await openSession(
        services,
        actor.tenant,
        identityOf(services, actor, body),
        undefined,
        () => [
          { type: 'agent.voice_call_started', data: { via: 'microphone' } },
          { type: 'agent.voice_disclosed', data: shown },
          { type: 'agent.voice_consent_recorded', data: { granted: true, by: 'form' } },
          { type: 'agent.voice_caller_checked', data: { method: 'sign_in', ok: true } },
        ],
      );
      const ticket = issueTicket(services, STREAM_PATH, {
        ...session,
        grant: { keyId, expiresAt: Math.min(expiresAt, Number.MAX_SAFE_INTEGER) },
      });
      return reply.code(201).header('cache-control', 'no-store').send({ sessionId: session.id, ticket });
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

  acceptStreams<{ grant: { keyId: string | null; expiresAt: number } }>(
    app,
    services,
    STREAM_PATH,
    ({ tenant, id, grant }, held) => {
      const holds = async () => grant.keyId === null || !(await isRevoked(store.scope(tenant), grant.keyId));
      const unwatch = watchGrant(store.actors, { ...grant, holds }, () => held.over.abort('signed_out'));
      return holdCall(services, { tenant, id }, held, () => {}).finally(unwatch);
    },
  );
}
