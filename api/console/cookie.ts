// A browser's credential has two halves. A script cannot read the cookie. Another origin cannot read the CSRF token,
// not even another port of the same host, to which the browser does send the cookie.
import { randomBytes } from 'node:crypto';
import { parse, serialize } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Actor } from '../../core/types/identity.ts';
import { SIGN_IN_LIMITS, type SignIn, type SignOut } from '../../resources/sign-in.ts';
import type { SsoSignIn } from '../../store/sso-sign-ins.ts';
import { BridleError } from '../../values/errors.ts';
import type { ApiServices } from '../context.ts';
import { type Grant, whyRefused } from '../grant.ts';
import { ownOrigin } from './origins.ts';
import { endSso, isKeyIdOfPerson, keyIdOfPerson, nameIn, ssoHolder } from './sso.ts';

export const newSecret = () => randomBytes(24).toString('base64url');

/** Two installations on one host do not sign each other out. */
const cookieName = ({ store }: ApiServices) => `bridle_${store.installationId}`;

export const sendsCookie = ({ headers }: FastifyRequest) => headers['bridle-csrf'] !== undefined;

/** A browser would keep these answers on its disk, where signing out does not reach them. */
export async function keepOutOfCache(request: FastifyRequest, reply: FastifyReply): Promise<void> {
  if (sendsCookie(request)) reply.header('cache-control', 'no-store');
}

const keyIdIn = ({ headers }: FastifyRequest) => String(headers['bridle-key-id']);

function secretOf(services: ApiServices, { headers }: FastifyRequest): string {
  return `${parse(headers.cookie ?? '')[cookieName(services)]}.${headers['bridle-csrf']}`;
}

function setCookie(services: ApiServices, reply: FastifyReply, value: string, lifeMs: number): void {
  const secure = ownOrigin(services.console.origins, reply.request).startsWith('https:');
  const attributes = {
    httpOnly: true,
    sameSite: 'strict',
    secure,
    path: '/v1',
    maxAge: Math.ceil(lifeMs / 1000),
  } as const;
  reply.headers({ 'set-cookie': serialize(cookieName(services), value, attributes), 'cache-control': 'no-store' });
}

/** Sets a new cookie. Gives the token that goes with it, and the secret that the two make. */
function issueCookie(services: ApiServices, reply: FastifyReply, expiresAt: Date) {
  const [cookie, csrfToken] = [newSecret(), newSecret()];
  setCookie(services, reply, cookie, expiresAt.getTime() - Date.now());
  return { csrfToken, secret: `${cookie}.${csrfToken}` };
}

export async function signBrowserIn(
  services: ApiServices,
  reply: FastifyReply,
  tenant: string,
  holders: { actor: Actor; keyId: string }[],
): Promise<SignIn> {
  const expiresAt = new Date(Date.now() + SIGN_IN_LIMITS.cookieMs);
  const { csrfToken, secret } = issueCookie(services, reply, expiresAt);
  const actors = holders.map(({ actor, keyId }) => ({ ...actor, keyId }));
  const keyIds = actors.map(({ keyId }) => keyId);
  await services.store.signIns.add('cookie', secret, tenant, keyIds, expiresAt);
  return { csrfToken, expiresAt: expiresAt.toISOString(), tenant, actors };
}

export async function signPersonIn(services: ApiServices, reply: FastifyReply, signIn: SsoSignIn): Promise<SignIn> {
  const { actor, claims } = signIn;
  const expiresAt = new Date(signIn.expiresAt);
  const { csrfToken, secret } = issueCookie(services, reply, expiresAt);
  await services.store.ssoSignIns.add(secret, signIn);
  const actors = [{ ...actor, name: nameIn(claims), keyId: keyIdOfPerson(actor) }];
  return { csrfToken, expiresAt: expiresAt.toISOString(), tenant: actor.tenant, actors };
}

export async function signBrowserOut(services: ApiServices, reply: FastifyReply): Promise<SignOut> {
  const { request } = reply;
  const secret = secretOf(services, request);
  setCookie(services, reply, '', 0);
  if (isKeyIdOfPerson(keyIdIn(request)))
    return { url: await endSso(services, secret, ownOrigin(services.console.origins, request)) };
  await services.store.signIns.end(secret);
  return {};
}

/** Each request acts as the person who signed in, or as exactly one of the sign-in's keys. */
export function cookieHolder(services: ApiServices, request: FastifyRequest): Promise<{ actor: Actor; grant: Grant }> {
  ownOrigin(services.console.origins, request);
  const [secret, keyId] = [secretOf(services, request), keyIdIn(request)];
  return isKeyIdOfPerson(keyId) ? personHolding(services, secret) : keyHolding(services, secret, keyId);
}

async function personHolding(services: ApiServices, secret: string) {
  const { actor, expiresAt } = await ssoHolder(services, secret);
  return {
    actor,
    grant: { keyId: null, expiresAt, holds: () => ssoHolder(services, secret).then(Boolean, () => false) },
  };
}

async function keyHolding({ store: { signIns } }: ApiServices, secret: string, keyId: string) {
  const find = async () => (await signIns.authenticate(secret)).find((each) => each.keyId === keyId);
  const holder = await find();
  if (!holder) {
    const key = await signIns.keyOf(secret, keyId);
    throw new BridleError('unauthenticated', (key && whyRefused(key)) ?? 'Your sign-in has ended');
  }
  const { actor, expiresAt } = holder;
  return { actor, grant: { keyId, expiresAt, holds: async () => Boolean(await find()) } };
}
