import { z } from 'zod';
import { type ApiServices, type App, whileConnected } from '../../api/context.ts';
import { requireKnownSite } from '../../api/mcp/sites.ts';
import { onlyPost, serveMcp } from '../../api/mcp/transport.ts';
import { jsonOrStream, rpcAnswer, rpcRequest } from '../../api/openapi.ts';
import { profileFor } from '../../api/sessions.ts';
import { type TenantAudience, tenantAudience } from '../../core/types/identity.ts';
import { problem } from '../../core/types/resources.ts';
import { BridleError } from '../../values/errors.ts';
import { endpointFor } from './endpoint.ts';
import { mcpQuery } from './schema.ts';
import { sessionFinder } from './sessions.ts';

const refusal = {
  description: "A problem, or the protocol's own refusal",
  content: { 'application/problem+json': { schema: problem }, 'application/json': { schema: rpcAnswer } },
};
const documented = {
  body: rpcRequest,
  response: {
    200: jsonOrStream(rpcAnswer),
    202: z.undefined().describe('A notification has no answer'),
    default: refusal,
  },
};

const PATHS: [string, TenantAudience][] = [
  ['/mcp', 'operator'],
  ...tenantAudience.options.map((audience): [string, TenantAudience] => [`/mcp/${audience}`, audience]),
];

export function mcpRoutes(app: App, services: ApiServices): void {
  const sessionOf = sessionFinder(services);
  for (const [url, audience] of PATHS) {
    app.post(
      url,
      {
        config: { access: ['operator'], documented },
        onRequest: async (request) => requireKnownSite(request, services.settings.mcp),
        schema: {
          summary: `The ${audience} audience's tools, over MCP`,
          querystring: mcpQuery,
        },
      },
      async ({ actor, query, body }, reply) => {
        if (!services.settings.mcp.audiences.includes(audience))
          throw new BridleError('forbidden', `mcp.audiences does not have ${audience}`);
        const profile = profileFor(services, actor, { ...query, audience });
        const caller = { profile, actor: actor.id, subjectId: query.subject ?? null, name: query.session ?? null };
        const surface = await endpointFor(services, caller, sessionOf, whileConnected(services, reply));
        await serveMcp(reply, body, surface, services.logger);
      },
    );
    const config = { access: 'public', rateLimit: false } as const;
    app.route({ method: ['GET', 'DELETE'], url, config, schema: { hide: true }, handler: onlyPost });
  }
}
