// Calls from the console's microphone.

import { requireModels } from '../../../activities/agents.ts';
import { type Identity, openSession } from '../../../activities/open-session.ts';
import type { App } from '../../../api/context.ts';
import type { Grant } from '../../../api/grant.ts';
import { watchGrant } from '../../../api/grant.ts';
import { profileFor } from '../../../api/sessions.ts';
import type { Actor } from '../../../core/types/identity.ts';
import { BridleError } from '../../../values/errors.ts';
import type { CallTicket } from '../schema.ts';
import { type Disclosure, type NewCall, STREAM_PATH } from '../schema.ts';
import type { PhoneServices } from '../serving.ts';
import { isRevoked } from '../store.ts';
import { holdCall } from './call.ts';
import { MediaWithheld } from './metering.ts';
import { voiceModelsOf } from './models.ts';
import { acceptStreams, issueTicket } from './streams.ts';

function identityOf(services: PhoneServices, actor: Actor, asked: NewCall): Identity {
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

export async function startMicrophoneCall(
  services: PhoneServices,
  { actor, grant: { keyId, expiresAt } }: { actor: Actor; grant: Grant },
  body: NewCall,
  shown: Disclosure,
): Promise<CallTicket> {
  const { session } = await openSession(services, actor.tenant, identityOf(services, actor, body), undefined, () => [
    { type: 'agent.voice_call_started', data: { via: 'microphone' } },
    { type: 'agent.voice_disclosed', data: shown },
    { type: 'agent.voice_consent_recorded', data: { granted: true, by: 'form' } },
    { type: 'agent.voice_caller_checked', data: { method: 'sign_in', ok: true } },
  ]);
  const ticket = issueTicket(services, STREAM_PATH, {
    ...session,
    grant: { keyId, expiresAt: Math.min(expiresAt, Number.MAX_SAFE_INTEGER) },
  });
  return { sessionId: session.id, ticket };
}

export function acceptMicrophones(app: App, services: PhoneServices): void {
  const { store } = services;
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
