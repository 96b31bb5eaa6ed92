// The reference filesystem server behind the gate, with no model, and the first SDK's client in front of it.
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { mcp } from '../../index.ts';
import { ownHarness } from '../support/harness.ts';
import { hasPackage, installed } from './programs.ts';

const SERVER = '@modelcontextprotocol/server-filesystem';

test.runIf(hasPackage(SERVER))('a file is written only once it has been read and a person has approved', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'bridle-files-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const path = join(folder, 'prices.txt');
  await writeFile(path, 'Lettuce: 2');
  const files = mcp({
    name: 'files',
    command: [process.execPath, installed(`${SERVER}/dist/index.js`), folder],
    exclude: ['move_file'],
    tools: {
      read_text_file: { tier: 'read' },
      write_file: { requires: [{ tool: 'read_text_file', same: ['path'] }] },
    },
  });
  const bridle = await ownHarness({ tools: [files] });

  const { Client } = await import(installed('@modelcontextprotocol/sdk/dist/esm/client/index.js'));
  const { StreamableHTTPClientTransport } = await import(
    installed('@modelcontextprotocol/sdk/dist/esm/client/streamableHttp.js')
  );
  const client = new Client({ name: 'test', version: '1' });
  const errors: unknown[] = [];
  client.onerror = (error: unknown) => errors.push(error);
  const requestInit = { headers: { authorization: `Bearer ${bridle.keys.operator}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${bridle.url}/mcp`), { requestInit }));
  const call = async (name: string, args: object) => {
    const { content, _meta } = await client.callTool({ name, arguments: args });
    return { text: content[0].text, sessionId: _meta['bridle/sessionId'], id: _meta['bridle/proposalId'] };
  };

  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['read_text_file', 'propose_write_file', 'propose_create_directory']));
  expect(names.filter((name: string) => /^write_file|move_file/.test(name))).toEqual([]);
  const move = { args: { source: path, destination: `${path}.old` }, rationale: 'Tidy', evidence: [] };
  expect((await call('propose_move_file', move)).text).toContain('unknown_tool');

  const write = { args: { path, content: 'Lettuce: 3' }, rationale: 'The price rose', evidence: [] };
  expect((await call('propose_write_file', write)).text).toContain('409 SequenceViolation');
  expect((await call('read_text_file', { path })).text).toMatch(/^\[e1\] .*Lettuce: 2/);
  expect((await call('read_text_file', { path: join(folder, 'missing.txt') })).text).toContain('ENOENT');
  const { id, sessionId } = await call('propose_write_file', { ...write, evidence: ['e1'] });
  expect(await readFile(path, 'utf8')).toBe('Lettuce: 2');

  await bridle.approve(sessionId);
  expect((await call('wait_for_outcome', { id })).text).toContain('Successfully wrote');
  expect([await readFile(path, 'utf8'), await readdir(folder)]).toEqual(['Lettuce: 3', ['prices.txt']]);
  expect((await bridle.auditor.sessions.get(sessionId)).backends).toEqual({ files: { calls: 3, failures: 1 } });
  expect(errors).toEqual([]);
  await client.close();
});
