import type { App } from '../../../api/context.ts';
import { jsonOrStream, rpcAnswer, rpcRequest } from '../../../api/openapi.ts';
import type { KeyRole } from '../../../core/types/identity.ts';
import { jsonObject } from '../../../values/json.ts';
import { A2A_LIMITS } from '../schema.ts';
import { requireA2aSdk } from '../sdk.ts';
import type { a2aServer } from './rpc.ts';
import type { A2aServices } from './serving.ts';

const documented = { body: rpcRequest, response: { 200: jsonOrStream(rpcAnswer) } };

/** `url` is where others reach the listener, if not at its own address. */
export function a2aRoutes(
  app: App,
  services: A2aServices,
  { access, url }: { access: KeyRole[]; url?(): string } = { access: ['operator', 'peer', 'partner'] },
): void {
  let loading: Promise<ReturnType<typeof a2aServer>> | undefined;
  function server() {
    const endpoint = `${url?.() ?? app.listeningOrigin}/a2a`;
    if (!loading) requireA2aSdk();
    loading ??= import('./rpc.ts').then((rpc) => rpc.a2aServer(services, endpoint));
    return loading;
  }

  app.get(
    '/.well-known/agent-card.json',
    {
      config: { access: 'public', rateLimit: false, documented: { response: { 200: jsonObject } } },
      schema: { summary: 'The signed A2A agent card' },
    },
    async (_, reply) => reply.header('cache-control', 'max-age=60').send(await (await server()).card()),
  );

  app.register(async (scope) => {
    // The body stays text: JSON-RPC has its own error for what is not JSON.
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser(['application/json', 'application/a2a+json'], { parseAs: 'string' }, (_, text, done) =>
      done(null, text),
    );
    scope.post(
      '/a2a',
      {
        bodyLimit: A2A_LIMITS.requestBytes,
        config: { access, documented, rateLimit: { max: services.a2a.requestsPerMinute, timeWindow: 60_000 } },
        schema: { summary: 'A2A 1.0, over JSON-RPC' },
      },
      async (request, reply) => (await server()).answer(request, reply),
    );
  });
}
