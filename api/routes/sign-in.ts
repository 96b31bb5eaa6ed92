import type { FastifyRequest } from 'fastify';
import { newSignInLink, redemption, SIGN_IN_LIMITS, signIn, signInLink, signOut } from '../../resources/sign-in.ts';
import { BridleError } from '../../values/errors.ts';
import { newSecret, sendsCookie, signBrowserIn, signBrowserOut } from '../console/cookie.ts';
import { ownOrigin } from '../console/origins.ts';
import { CONSOLE_PATH } from '../console/pages.ts';
import { STAFF } from '../context.ts';
import { route } from '../route.ts';

/** A cookie could otherwise renew itself for ever, and an OIDC token has no key whose revocation would end it. */
function presentedKeyId(request: FastifyRequest): string {
  const { keyId } = request.grant;
  if (keyId === null || sendsCookie(request))
    throw new BridleError('forbidden', 'Authorization: this needs an API key');
  return keyId;
}

export const limitByAddress = () => ({
  config: { rateLimit: { max: 120, timeWindow: 60_000, keyGenerator: ({ ip }: FastifyRequest) => ip } },
});

export const signInRoutes = [
  route(
    'signIn.link',
    'POST /v1/sign-in-links',
    {
      access: STAFF,
      summary: 'Make a link that signs one browser in to the console, once, as this key',
      body: newSignInLink,
      response: { 201: signInLink },
    },
    async (request, services, reply) => {
      const { tenant } = request.actor;
      const origin = ownOrigin(services.console.origins, request);
      const keyIds = [presentedKeyId(request)];
      for (const [index, key] of request.body.otherKeys.entries()) {
        const holder = await services.store.actors.authenticate(key);
        if (holder?.actor.tenant !== tenant)
          throw new BridleError('invalid_request', `otherKeys.${index}: this is not a valid key of your tenant`);
        keyIds.push(holder.keyId);
      }
      const code = newSecret();
      const expiresAt = new Date(Date.now() + SIGN_IN_LIMITS.linkMs);
      await services.store.signIns.add('link', code, tenant, keyIds, expiresAt);
      // A browser sends no fragment, so the code reaches no log, and a preview of the link does not spend it.
      const url = `${origin}${CONSOLE_PATH}/#${new URLSearchParams({ code })}`;
      return reply.code(201).header('cache-control', 'no-store').send({ url, expiresAt: expiresAt.toISOString() });
    },
  ),

  route(
    'signIn.withCode',
    'POST /v1/sign-in-links/redemption',
    {
      access: 'public',
      options: limitByAddress,
      summary: "Spend a link's code for a cookie",
      body: redemption,
      response: { 200: signIn },
    },
    async (request, services, reply) => {
      ownOrigin(services.console.origins, request);
      const holders = await services.store.signIns.redeem(request.body.code);
      const tenant = holders[0]?.actor.tenant;
      if (!tenant) throw new BridleError('unauthenticated', 'This link has been used, or has expired');
      return signBrowserIn(services, reply, tenant, holders);
    },
  ),

  route(
    'signIn.withKey',
    'POST /v1/sign-in',
    { access: STAFF, summary: 'Get a cookie that acts as this key', response: { 200: signIn } },
    (request, services, reply) => {
      const { actor } = request;
      return signBrowserIn(services, reply, actor.tenant, [{ actor, keyId: presentedKeyId(request) }]);
    },
  ),

  route(
    'signIn.end',
    'POST /v1/sign-out',
    { access: STAFF, summary: "End the request's cookie", response: { 200: signOut } },
    (_, services, reply) => signBrowserOut(services, reply),
  ),
];
