import { pageOf } from '../../core/types/resources.ts';
import { apiKey, createdKey, newKey } from '../../resources/access.ts';
import { positionQuery } from '../../resources/requests.ts';
import { keyIdFrom, newApiKey } from '../../store/actors.ts';
import { BridleError } from '../../values/errors.ts';
import { type ApiServices, type App, callerOf, idParams, keyedHeaders } from '../context.ts';

export function keyRoutes(app: App, { store: { actors } }: ApiServices): void {
  const config = { access: [] };

  app.post(
    '/v1/keys',
    {
      config,
      schema: {
        summary: 'Make a key in your own tenant. Only this answer shows it',
        headers: keyedHeaders,
        body: newKey,
        response: { 201: createdKey },
      },
    },
    async (request, reply) => {
      const { actor: id, expiresIn, ...permissions } = request.body;
      const { tenant, id: createdBy } = request.actor;
      const key = newApiKey();
      const keyId = keyIdFrom(`${tenant}/${callerOf(request).request?.key ?? key}`);
      const expiresAt = expiresIn === undefined ? undefined : new Date(Date.now() + expiresIn);
      const created = await actors.grant({ tenant, id, ...permissions }, key, { keyId, createdBy, expiresAt });
      if (!created) {
        throw new BridleError(
          'idempotency_key_reused',
          `Idempotency-Key: this has already made ${keyId}, which cannot be shown again. If you lost it, revoke it`,
        );
      }
      return reply
        .code(201)
        .header('cache-control', 'no-store')
        .send({ ...created, key });
    },
  );

  app.get(
    '/v1/keys',
    {
      config,
      schema: {
        summary: "List the tenant's keys, oldest first, without their secrets",
        querystring: positionQuery,
        response: { 200: pageOf(apiKey) },
      },
    },
    ({ actor, query }) => actors.list(actor.tenant, query),
  );

  app.post(
    '/v1/keys/:id/revoke',
    {
      config,
      schema: {
        summary: 'Revoke a key for good, with its open streams and the customer tokens that it minted',
        params: idParams,
        headers: keyedHeaders,
        response: { 200: apiKey },
      },
    },
    async ({ actor, params }) => {
      const revoked = await actors.revoke(actor, params.id);
      if (!revoked) throw new BridleError('not_found', `There is no key ${params.id}`);
      return revoked;
    },
  );
}
