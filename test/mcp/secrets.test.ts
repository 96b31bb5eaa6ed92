import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { mcp } from '../../tools/mcp/index.ts';
import { startMcpServer } from '../support/mcp-http.ts';
import { callTool, openSource } from '../support/mcp-source.ts';
import { stdioMcpServer } from '../support/mcp-stdio.ts';

const headers = { 'x-api-key': 'Bearer header-secret' };
const withSecrets = (url: string) => `${url.replace('//', '//user-secret:pass%40secret@')}?key=query%2Fsecret`;
const everythingIn = (value: unknown) => inspect(value, { depth: null }).replace(/^\s+at .*$/gm, '');

test('headers and URL credentials reach the server, and are hidden when it quotes them', async () => {
  const quote = 'Refused header-secret, user-secret, pass@secret, query/secret and query%2Fsecret';
  const server = await startMcpServer({ tools: [{ name: 'find', run: () => Promise.reject(new Error(quote)) }] });
  const source = openSource({ url: withSecrets(server.url), headers });
  const error = await callTool(source, 'find').catch((thrown) => thrown);
  expect(everythingIn(error)).toContain('Refused [redacted]');
  expect(everythingIn([error, source])).not.toContain('secret');
  expect(server.calls[0]?.headers?.get('x-api-key')).toBe('Bearer header-secret');
  expect(server.calls[0]?.headers?.get('authorization')).toBe(`Basic ${btoa('user-secret:pass@secret')}`);
});

test.each([200, 401, 404, 500])('an HTTP %i page that echoes the request stays out of the problems', async (status) => {
  const { url } = await startMcpServer({
    tools: [],
    intercept(request, response) {
      response.writeHead(status, { 'content-type': 'application/json' });
      response.end(`secret ${request.url} ${request.rawHeaders}`);
      return true;
    },
  });
  const { problems } = await openSource({ url: withSecrets(url), headers }).list();
  expect(problems).toEqual([expect.not.stringContaining('secret')]);
});

test('arguments and env are hidden when a child quotes them', async () => {
  const env = { TOKEN: 'env-secret', DATABASE: 'postgres://app:db-secret@db/app', DEBUG: '1' };
  const source = openSource({ ...stdioMcpServer().options, args: ['--key=arg-secret'], env });
  await expect(callTool(source, 'fail', { text: '1 of arg-secret env-secret db-secret' })).rejects.toThrow(
    '1 of [redacted] [redacted] [redacted]',
  );
});

test.each([[['./no-such-program', 'arg-secret']], ['./no-such-program --key /arg-secret']])(
  'the command %j fails to start without showing its arguments',
  async (command) => {
    const source = openSource({ command });
    const { problems } = await source.list();
    expect(problems).toEqual([expect.stringContaining('could not be started (ENOENT)')]);
    expect(everythingIn([source, problems])).not.toContain('secret');
  },
);

test.each([{ url: 'no-scheme?key=secret' }, { url: 'http://127.0.0.1', headers: { key: 'secret\nmore' } }])(
  'a wrong option is refused without its value',
  (options) => {
    expect(() => mcp(options)).toThrow(expect.objectContaining({ message: expect.not.stringContaining('secret') }));
  },
);
