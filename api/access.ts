// Who may call a route.
import type { FastifyRequest, RouteOptions } from 'fastify';
import type { Actor, SessionRef } from '../core/types/identity.ts';
import { BridleError } from '../values/errors.ts';
import { cookieHolder, sendsCookie } from './console/cookie.ts';
import type { ApiServices } from './context.ts';
import { type Grant, whyRefused } from './grant.ts';
import { isJwt, oidcVerifier } from './oidc.ts';

export function requireAccessRule({ config, url }: RouteOptions): void {
  if (!config?.access) throw new Error(`${url} does not say who may call it`);
}

export function authorizer(services: ApiServices): (request: FastifyRequest) => Promise<void> {
  const verifyToken = oidcVerifier(services.oidc, services.logger);
  const holderOf = (bearer: string) => (isJwt(bearer) ? verifyToken(bearer) : keyHolder(services, bearer));
  return async (request) => {
    const { access } = request.routeOptions.config;
    if (access === 'public' || request.is404) return;
    if (access === 'customer') return void Object.assign(request, await tokenHolder(services, bearerOf(request)));

    const { actor, grant } = await (sendsCookie(request)
      ? cookieHolder(services, request)
      : holderOf(bearerOf(request)));
    if (!services.tenants.has(actor.tenant)) throw new BridleError('forbidden', 'The config does not name your tenant');
    if (actor.role !== 'admin' && !access?.includes(actor.role)) {
      const needed = access?.join(' or ') || 'admin';
      throw new BridleError('forbidden', `This needs the role ${needed}, and the key has ${actor.role}`);
    }
    request.actor = actor;
    request.grant = grant;
  };
}

export const bearerIn = ({ headers }: FastifyRequest) => /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];

function bearerOf(request: FastifyRequest): string {
  const bearer = bearerIn(request);
  if (!bearer) throw new BridleError('unauthenticated', 'Send an API key as Authorization: Bearer <key>');
  return bearer;
}

async function keyHolder({ store }: ApiServices, key: string): Promise<{ actor: Actor; grant: Grant }> {
  const holder = await store.actors.authenticate(key);
  if (!holder) {
    const known = await store.actors.find(key);
    throw new BridleError('unauthenticated', (known && whyRefused(known)) ?? 'This API key is not valid');
  }
  const { actor, keyId, expiresAt } = holder;
  return { actor, grant: { keyId, expiresAt, holds: async () => Boolean(await store.actors.authenticate(key)) } };
}

async function tokenHolder(
  { store, tenants }: ApiServices,
  token: string,
): Promise<{ customer: SessionRef; grant: Grant }> {
  const holder = await store.customerTokens.authenticate(token);
  if (!holder || !tenants.has(holder.session.tenant))
    throw new BridleError('unauthenticated', 'This token is not valid');
  const { session, keyId, expiresAt } = holder;
  const holds = async () => Boolean(await store.customerTokens.authenticate(token));
  return { customer: session, grant: { keyId, expiresAt, holds } };
}
