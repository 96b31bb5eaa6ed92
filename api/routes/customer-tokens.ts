import { customerToken, newCustomerToken } from '../../resources/customer.ts';
import { BridleError } from '../../values/errors.ts';
import { idParams, keyedHeaders, sessionIn } from '../context.ts';
import { route } from '../route.ts';

export const customerTokenRoutes = [
  route(
    'sessions.customerToken',
    'POST /v1/sessions/:id/customer-tokens',
    {
      access: ['operator'],
      summary: "Mint a short-lived token for a customer session, for its subject's browser. A repeat mints another",
      params: idParams,
      headers: keyedHeaders,
      body: newCustomerToken,
      response: { 201: customerToken },
    },
    async (request, { store }, reply) => {
      const session = sessionIn(request);
      const audience = await store.journal.withSession(session, 0, ({ identity }) => identity.audience);
      if (audience !== 'customer') {
        throw new BridleError('invalid_request', `id: this session's audience is ${audience}, not customer`);
      }
      const expiresAt = Date.now() + request.body.expiresIn;
      const token = await store.customerTokens.mint({ session, keyId: request.grant.keyId, expiresAt });
      return reply
        .code(201)
        .header('cache-control', 'no-store')
        .send({ token, expiresAt: new Date(expiresAt).toISOString() });
    },
  ),
];
