import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { createTestHarness } from 'bridle-harness/testing';
import config from './bridle.config.ts';

const harness = await createTestHarness(config);
const client = new Client({ name: 'test', version: '1.0.0' });
const requestInit = { headers: { authorization: `Bearer ${harness.keys.operator}` } };
await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', harness.url), { requestInit }));

after(async () => {
  await client.close();
  await harness.close();
});

async function call(name: string, args = {}): Promise<string> {
  const { content } = await client.callTool({ name, arguments: args });
  return content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
}

test('the client is offered the reads, and can only propose a deletion', async () => {
  const names = (await client.listTools()).tools.map(({ name }) => name);
  const ofTheServer = names.filter((name) => /note|delete/.test(name));
  assert.deepEqual(ofTheServer.sort(), ['list_notes', 'propose_delete_note', 'read_note']);
});

test('a rule approves deleting a draft, once it has been read', async () => {
  assert.match(await call('propose_delete_note', { name: 'draft-menu' }), /SequenceViolation/);
  await call('read_note', { name: 'draft-menu' });
  assert.match(await call('propose_delete_note', { name: 'draft-menu' }), /Deleted draft-menu/);
});

test('deleting any other note waits for a reviewer', async () => {
  const { proposals } = harness.clients.reviewer;
  await call('read_note', { name: 'contract' });
  await call('propose_delete_note', { name: 'contract' });
  assert.match(await call('list_notes'), /contract/);

  const [proposal] = (await proposals.list({ status: 'pending' })).items;
  assert.ok(proposal);
  await proposals.decide(proposal.id, { decision: 'approve', digest: proposal.digest });
  assert.match(await call('wait_for_outcome', { id: proposal.id }), /Deleted contract/);
  assert.doesNotMatch(await call('list_notes'), /contract/);
});
