import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { tool } from '../../index.ts';
import { ownHarness } from '../support/harness.ts';
import { canRun, hasPackage, installed } from './programs.ts';

const SUITE = '@modelcontextprotocol/conformance';

/** The suite needs Node.js 22 or later, whichever runs Bridle. */
const NODE = installed('.node/bin/node');
const INSTALL_NODE = 'micromamba create -y -p "$PWD/test/outside/node_modules/.node" -c conda-forge nodejs=24';
const isInstalled = hasPackage(SUITE) && canRun('Node.js 24', NODE, INSTALL_NODE);

/** The suite calls tools of these names. */
const basics = { tier: 'read', description: 'A fixture', input: z.object({}) } as const;
const tools = [
  tool({ ...basics, name: 'test_simple_text', run: () => 'This is a simple text response for testing.' }),
  tool({ ...basics, name: 'test_error_handling', run: () => Promise.reject(new Error('It always fails')) }),
];

test.runIf(isInstalled)('/mcp fails exactly the scenarios that the baseline explains', async () => {
  const bridle = await ownHarness({ tools });
  // The suite cannot send a key. This adds one, and changes nothing else.
  const relay = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${bridle.keys.operator}` };
    const forwarded = request(`${bridle.url}/mcp`, { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(forwarded).on('error', () => outgoing.destroy());
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  onTestFinished(() => void relay.close().closeAllConnections());

  const url = `http://127.0.0.1:${relay.address().port}/mcp`;
  const baseline = join(import.meta.dirname, 'mcp-expected-failures.yml');
  const args = [installed(`${SUITE}/dist/index.js`), 'server', '--url', url, '--expected-failures', baseline];
  const { stdout, stderr, code = 0 } = await promisify(execFile)(NODE, args).catch((failure) => failure);
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/✓ tools-call-simple-text/);
});
