import { pageOf } from '../../core/types/resources.ts';
import { newSsoAttempt, signIn, ssoAnswer, ssoAttempt, ssoProvider } from '../../resources/sign-in.ts';
import { newSecret, signPersonIn } from '../console/cookie.ts';
import { ownOrigin } from '../console/origins.ts';
import { attemptAt, beginSso, completeSso } from '../console/sso.ts';
import { route } from '../route.ts';
import { limitByAddress } from './sign-in.ts';

export const ssoRoutes = [
  route(
    'signIn.providers',
    'GET /v1/sso/providers',
    {
      access: 'public',
      options: () => ({ config: { rateLimit: false } }),
      summary: 'List the identity providers that the console signs in with',
      response: { 200: pageOf(ssoProvider) },
    },
    (request, services) => {
      ownOrigin(services.console.origins, request);
      const items = Object.entries(services.oidc).flatMap(([name, { signIn }]) =>
        signIn ? [{ name, label: signIn.label ?? name }] : [],
      );
      return { items, next: null };
    },
  ),

  route(
    'signIn.beginSso',
    'POST /v1/sso/attempts',
    {
      access: 'public',
      options: limitByAddress,
      summary: 'Get the page at which a provider signs a person in',
      body: newSsoAttempt,
      response: { 200: ssoAttempt },
    },
    async (request, services, reply) => {
      const { provider, askAgain } = request.body;
      const attempt = attemptAt(ownOrigin(services.console.origins, request), provider, newSecret());
      const url = await beginSso(services, provider, attempt, askAgain);
      return reply.header('cache-control', 'no-store').send({ url, secret: attempt.secret });
    },
  ),

  route(
    'signIn.withSso',
    'POST /v1/sso/sign-in',
    {
      access: 'public',
      options: limitByAddress,
      summary: "Spend a provider's answer for a cookie",
      body: ssoAnswer,
      response: { 200: signIn },
    },
    async (request, services, reply) => {
      const { provider, secret, query } = request.body;
      const attempt = attemptAt(ownOrigin(services.console.origins, request), provider, secret);
      return signPersonIn(services, reply, await completeSso(services, provider, attempt, query));
    },
  ),
];
