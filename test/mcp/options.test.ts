import { expect, test } from 'vitest';
import { type McpOptions, mcp } from '../../tools/mcp/index.ts';

const url = 'http://127.0.0.1/mcp';

test.each([
  [undefined, 'either url or command'],
  [{}, 'either url or command'],
  [{ url, command: 'node' }, 'either url or command'],
  [{ url: 'ftp://127.0.0.1' }, 'url: expected an http or https URL'],
  [{ url: undefined }, 'url: expected an http or https URL'],
  [{ url, env: {} }, '"env"'],
  [{ url, headers: { authorization: undefined } }, 'headers.authorization'],
  [{ url, prefix: 'a b' }, 'prefix'],
  [{ url, connectTimeout: 'soon' }, 'connectTimeout'],
  [{ url, credential: 'a b' }, 'credential: expected up to 64'],
  [{ url: 'http://mcp.test', credential: 'git' }, 'credential: url must be https'],
  [{ command: 'node', credential: 'git' }, 'credential: needs a url'],
  [{ command: [] }, 'command'],
  [{ command: 'node', args: [1] }, 'args[0]'],
  [{ command: 'node', env: { TOKEN: undefined } }, 'env.TOKEN'],
  [{ url, tools: { find: 'read' } }, 'tools.find'],
  [{ url, tools: { find: { tier: 'safe' } } }, 'Tool "find": tier'],
  [{ url, tools: { save: { tier: 'write' } } }, 'Tool "save": readBack'],
])('%j is refused, naming the field', (options, message) => {
  expect(() => mcp(options as McpOptions)).toThrow(message);
});

test('the name is the host or the program, unless one is given', () => {
  expect(mcp({ url: new URL('https://127.0.0.1:8443/mcp') }).name).toBe('127.0.0.1:8443');
  expect(mcp({ command: ['/usr/bin/npx', 'server'] }).name).toBe('npx');
  expect(mcp({ command: 'npx', name: 'files' }).name).toBe('files');
});
