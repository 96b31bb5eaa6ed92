// A browser's credential has two halves. A script cannot read the cookie. Another origin cannot read the CSRF token,
// not even another port of the same host, to which the browser does send the cookie.
import { randomBytes } from 'node:crypto';
import { parse, serialize } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Actor } from '../../core/types/identity.ts';
import { SIGN_IN_LIMITS, type SignIn } from '../../resources/sign-in.ts';
import { BridleError } from '../../values/errors.ts';
import type { ApiServices } from '../context.ts';
import type { Grant } from '../grant.ts';
import { ownOrigin } from './origins.ts';

export const newSecret = () => randomBytes(24).toString('base64url');

/** Two installations on one host do not sign each other out. */
const cookieName = ({ store }: ApiServices) => `bridle_${store.installationId}`;

export const sendsCookie = ({ headers }: FastifyRequest) => headers['bridle-csrf'] !== undefined;

/** A browser would keep these answers on its disk, where signing out does not reach them. */
export async function keepOutOfCache(request: FastifyRequest, reply: FastifyReply): Promise<void> {
  if (sendsCookie(request)) reply.header('cache-control', 'no-store');
}

function secretOf(services: ApiServices, { headers }: FastifyRequest): string {
  return `${parse(headers.cookie ?? '')[cookieName(services)]}.${headers['bridle-csrf']}`;
}

function setCookie(services: ApiServices, reply: FastifyReply, value: string, lifeMs: number): void {
  const secure = ownOrigin(services.console.origins, reply.request).startsWith('https:');
  const attributes = { httpOnly: true, sameSite: 'strict', secure, path: '/v1', maxAge: lifeMs / 1000 } as const;
  reply.headers({ 'set-cookie': serialize(cookieName(services), value, attributes), 'cache-control': 'no-store' });
}

export async function signBrowserIn(
  services: ApiServices,
  reply: FastifyReply,
  tenant: string,
  holders: { actor: Actor; keyId: string }[],
): Promise<SignIn> {
  const [cookie, csrfToken] = [newSecret(), newSecret()];
  const expiresAt = new Date(Date.now() + SIGN_IN_LIMITS.cookieMs);
  const actors = holders.map(({ actor, keyId }) => ({ ...actor, keyId }));
  setCookie(services, reply, cookie, SIGN_IN_LIMITS.cookieMs);
  const keyIds = actors.map(({ keyId }) => keyId);
  await services.store.signIns.add('cookie', `${cookie}.${csrfToken}`, tenant, keyIds, expiresAt);
  return { csrfToken, expiresAt: expiresAt.toISOString(), tenant, actors };
}

export async function signBrowserOut(services: ApiServices, reply: FastifyReply): Promise<void> {
  await services.store.signIns.end(secretOf(services, reply.request));
  setCookie(services, reply, '', 0);
}

/** Each request acts as exactly one of the sign-in's keys. */
export async function cookieHolder(
  services: ApiServices,
  request: FastifyRequest,
): Promise<{ actor: Actor; grant: Grant }> {
  ownOrigin(services.console.origins, request);
  const secret = secretOf(services, request);
  const find = async () =>
    (await services.store.signIns.authenticate(secret)).find(({ keyId }) => keyId === request.headers['bridle-key-id']);
  const holder = await find();
  if (!holder) throw new BridleError('unauthenticated', 'This sign-in has ended, or its key has. Sign in again');
  const { actor, keyId, expiresAt } = holder;
  return { actor, grant: { keyId, expiresAt, holds: async () => Boolean(await find()) } };
}
