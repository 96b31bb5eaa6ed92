import { pageOf } from '../../core/types/resources.ts';
import { apiKey, createdKey, newKey } from '../../resources/access.ts';
import { positionQuery } from '../../resources/requests.ts';
import { keyIdFrom, newApiKey } from '../../store/actors.ts';
import { BridleError } from '../../values/errors.ts';
import { callerOf, idParams, keyedHeaders } from '../context.ts';
import { route } from '../route.ts';

export const keyRoutes = [
  route(
    'keys.create',
    'POST /v1/keys',
    {
      access: [],
      summary: 'Make a key in your own tenant. Only this answer shows it',
      keyed: true,
      body: newKey,
      response: { 201: createdKey },
    },
    async (request, { store }, reply) => {
      const { actor: id, expiresIn, ...permissions } = request.body;
      const { tenant, id: createdBy } = request.actor;
      const key = newApiKey();
      const keyId = keyIdFrom(`${tenant}/${callerOf(request).request?.key ?? key}`);
      const expiresAt = expiresIn === undefined ? undefined : new Date(Date.now() + expiresIn);
      const created = await store.actors.grant({ tenant, id, ...permissions }, key, { keyId, createdBy, expiresAt });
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
  ),

  route(
    'keys.list',
    'GET /v1/keys',
    {
      access: [],
      summary: "List the tenant's keys, oldest first, without their secrets",
      querystring: positionQuery,
      response: { 200: pageOf(apiKey) },
    },
    ({ actor, query }, { store }) => store.actors.list(actor.tenant, query),
  ),

  route(
    'keys.revoke',
    'POST /v1/keys/:id/revoke',
    {
      access: [],
      summary: 'Revoke a key for good, with its open streams and the customer tokens that it minted',
      params: idParams,
      headers: keyedHeaders,
      response: { 200: apiKey },
    },
    async ({ actor, params }, { store }) => {
      const revoked = await store.actors.revoke(actor, params.id);
      if (!revoked) throw new BridleError('not_found', `There is no key ${params.id}`);
      return revoked;
    },
  ),
];
