import { createHash, type KeyObject, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { jwtVerify } from 'jose';
import { onTestFinished } from 'vitest';
import { type McpServerOptions, startMcpServer } from './mcp-http.ts';

export const CLIENT = { clientId: 'bridle', clientSecret: 'client-secret' };

/**
 * An MCP server behind an authorization server that checks PKCE and the resource. A refresh token is good for one use,
 * and a second use ends every login. A token's scope must name the tool that it calls, unless it is `all`.
 */
export async function startProtectedServer(options: McpServerOptions, clientKey?: KeyObject) {
  const access = new Map<string, string>();
  const refresh = new Map<string, string>();
  const codes = new Map<string, URLSearchParams>();
  const faults = { down: false, iss: '' };
  const grants: string[] = [];
  const headers: IncomingHttpHeaders[] = [];

  async function isClient(form: URLSearchParams, { authorization }: IncomingHttpHeaders) {
    const assertion = form.get('client_assertion');
    if (assertion && clientKey) return jwtVerify(assertion, clientKey, { audience: issuer, subject: CLIENT.clientId });
    if (form.get('client_id') === 'registered') return form.get('grant_type') !== 'client_credentials';
    return authorization === `Basic ${btoa(`${CLIENT.clientId}:${CLIENT.clientSecret}`)}`;
  }

  function scopeOf(form: URLSearchParams): string | null | undefined {
    if (form.get('grant_type') === 'client_credentials') return form.get('scope');
    const used = form.get('refresh_token');
    if (used) {
      const scope = refresh.get(used);
      if (!refresh.delete(used)) refresh.clear();
      return scope;
    }
    const asked = codes.get(form.get('code') ?? '');
    const challenge = createHash('sha256').update(form.get('code_verifier') ?? '');
    return asked?.get('code_challenge') === challenge.digest('base64url') ? asked.get('scope') : undefined;
  }

  async function token(form: URLSearchParams, sent: IncomingHttpHeaders): Promise<[number, object]> {
    if (faults.down) return [503, {}];
    if (!(await isClient(form, sent))) return [401, { error: 'invalid_client', error_description: sent.authorization }];
    if (form.get('resource') !== server.url) return [400, { error: 'invalid_target' }];
    const scope = scopeOf(form);
    if (!scope) return [400, { error: 'invalid_grant' }];
    grants.push(String(form.get('grant_type')));
    const tokens = { access_token: `access-${randomUUID()}`, refresh_token: `refresh-${randomUUID()}` };
    access.set(tokens.access_token, scope);
    refresh.set(tokens.refresh_token, scope);
    return [200, { ...tokens, token_type: 'Bearer', expires_in: 3600 }];
  }

  const http = createServer(async (request, response) => {
    headers.push(request.headers);
    const { pathname, searchParams: query } = new URL(request.url ?? '', issuer);
    const body = await text(request);
    const send = (status: number, json: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    if (pathname === '/token') return send(...(await token(new URLSearchParams(body), request.headers)));
    if (pathname === '/register') return send(201, { ...JSON.parse(body), client_id: 'registered' });
    if (pathname === '/authorize') {
      const code = randomUUID();
      codes.set(code, query);
      const answer = new URLSearchParams({ code, state: query.get('state') ?? '', iss: faults.iss || issuer });
      return response.writeHead(302, { location: `${query.get('redirect_uri')}?${answer}` }).end();
    }
    return send(200, {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      authorization_response_iss_parameter_supported: true,
    });
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void http.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;

  const server = await startMcpServer({
    ...options,
    intercept({ url, headers: { authorization = '', 'mcp-name': tool } }, response) {
      const scope = access.get(authorization.replace('Bearer ', ''));
      const refuse = (status: number, challenge: string) =>
        response.writeHead(status, { 'www-authenticate': `Bearer ${challenge}` }).end();
      if (url === '/about') response.end(JSON.stringify({ resource: server.url, authorization_servers: [issuer] }));
      else if (!scope) refuse(401, `resource_metadata="${new URL('/about', server.url)}", scope="all"`);
      else if (tool && scope !== 'all' && scope !== tool) refuse(403, `error="insufficient_scope", scope="${tool}"`);
      return response.writableEnded;
    },
  });
  return { ...server, issuer, faults, grants, headers, expire: () => access.clear(), revoke: () => refresh.clear() };
}
