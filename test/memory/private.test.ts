// Values that only a mark makes private, on their way from one session, or from the API, to another's provider.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { z } from 'zod';
import { documentTools, fileTools, httpTools, mcp, tool } from '../../index.ts';
import { ownHarness, useHarness } from '../support/harness.ts';
import { newHome } from '../support/installation.ts';
import { startMcpServer } from '../support/mcp-http.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { until } from '../support/waiting.ts';
import { httpServer } from '../toolkits/support.ts';
import { startService } from './service.ts';

const VENDOR = 'quillon zanzibar farms';
const CANARY = /quil|zanz/i;
const CARD = '4111 1111 1111 1111';
const marked = [{ kind: 'VENDOR', value: VENDOR }];

const embedder = await startService((_, { input }) => ({
  data: input.map((_, index) => ({ index, embedding: [0, 0] })),
}));
afterAll(embedder.close);
const provider = await useProvider();
const models = { fetch: provider.model('anthropic') };
const lookUp = tool({
  name: 'look_up',
  tier: 'read',
  description: 'Find the vendor',
  input: z.object({}),
  private: { vendor: 'VENDOR' },
  run: () => ({ vendor: VENDOR }),
  lessons: () => [{ kind: 'schema', key: 'rhubarb', text: `The rhubarb ledger is that of ${VENDOR}` }],
});
const pay = tool({
  name: 'pay',
  tier: 'irreversible',
  description: 'Pay',
  input: z.object({ id: z.string() }),
  run: () => 'Paid',
});
const bridle = await useHarness(
  {
    models,
    privacy: { terms: { LOT: ['xylo marrow batch'] } },
    memory: { embeddings: { baseUrl: embedder.url, model: 'small' } },
    agents: {
      learns: { tools: [lookUp, pay] },
      reads: { primeTokens: 100 },
      writes: { primeTokens: 0, tools: [lookUp, ...documentTools()] },
    },
    tenants: { raw: { privacy: { redact: false } } },
  },
  { actors: [{ tenant: 'raw', id: 'raw', role: 'admin' }] },
);

/** Runs a turn, and checks all that its provider and the embeddings endpoint were sent. */
async function ask(agent, words, ...steps) {
  const script = provider.script(...steps);
  const { id } = await bridle.run(`${words} ${script.input}`, { agent });
  const sent = JSON.stringify(script.requests.map(({ body }) => body));
  expect(sent + JSON.stringify(embedder.requests)).not.toMatch(CANARY);
  return { id, script, sent };
}

test('what one session learns is masked in the next, and for the embeddings endpoint', async () => {
  const first = await ask(
    'learns',
    'Who grows it?',
    call('look_up'),
    propose('pay', { id: 'VENDOR_001' }, ['e2']),
    'It is VENDOR_001 [e2].',
  );
  await bridle.approve(first.id);
  const [audit] = await until(async () => {
    const { items } = await bridle.admin.memories.list({ kind: 'audit' });
    return items.length > 0 ? items : undefined;
  });
  expect(audit.private).toEqual(marked);
  await bridle.reaches(first.id, 'idle');
  const note = provider.script('Thanks.');
  await bridle.say(first.id, `${note.input}. Remember that ${'figs and '.repeat(106)}all from ${VENDOR} are late`);
  const { items: learned } = await until(async () => {
    const page = await bridle.admin.memories.list({ kind: 'correction' });
    return page.items.length > 0 ? page : undefined;
  });
  expect(learned[0].text).toMatch(/all from …$/);

  const recall = call('recall', { query: 'debts of VENDOR_001' });
  const next = await ask('learns', 'Which ledger has the rhubarb?', recall, 'Thanks.');
  expect(next.sent).toContain('ledger is that of VENDOR_001');
  expect(embedder.requests.flatMap(({ body }) => body.input)).toEqual(
    expect.arrayContaining(['debts of VENDOR', 'The rhubarb ledger is that of VENDOR']),
  );
});

test("an API memory's values are masked when it is recalled, and priming cuts none in two", async () => {
  const padded = (start, end) => `${start.padEnd(140, ' .')} ${end} and more`;
  await bridle.operator.memories.write({
    items: [
      { text: `Kumquats come from ${VENDOR}`, private: marked },
      { text: padded('Medlars', VENDOR), private: marked },
      { text: padded('Loquats', 'xylo marrow batch') },
    ],
  });
  const { script } = await ask('reads', 'Look.', call('recall', { query: 'kumquats' }), 'Thanks.');
  expect(script.results()[0]).toContain('Kumquats come from VENDOR_001');
  for (const word of ['Medlars', 'Loquats']) {
    expect((await ask('reads', `${word}?`, 'Thanks.')).sent).toMatch(new RegExp(`${word}[ .]+…`));
  }
});

test('a document that an agent wrote is masked for the next that reads or finds it', async () => {
  const claims = [
    { text: 'The vendor is VENDOR_001.', evidence: ['e2'] },
    { text: `${'so '.repeat(82)}from VENDOR_001 again.`, evidence: ['e2'] },
  ];
  const edit = propose('doc_edit', { key: 'vendors', baseVersion: 0, title: 'Vendors', claims }, ['e2']);
  const { id } = await ask('writes', 'Write it.', call('look_up'), edit, 'Thanks.', 'Thanks.');
  await bridle.approve(id);
  expect((await until(() => bridle.admin.documents.get('vendors'))).private).toEqual(marked);

  for (const read of [call('get_doc', { key: 'vendors' }), call('search_docs', { query: 'vendors' })]) {
    expect((await ask('writes', 'Read it.', read, 'Thanks.')).sent).toContain('The vendor is VENDOR_001.');
  }
});

test('card numbers are not stored from the API, unless the tenant says so', async () => {
  const stored = async (client) => {
    const text = `Paid with ${CARD}`;
    const { ids } = await client.memories.write({ space: 'cards', items: [{ text }] });
    await client.memories.correct(ids[0], { text: `${text} twice`, reason: text });
    const claims = [{ text, sources: [{ type: 'uri', uri: 'https://example.test/a' }] }];
    const document = await client.documents.write({ key: 'cards', title: text, claims });
    return JSON.stringify([await client.memories.get(ids[0]), document]).split(CARD).length - 1;
  };
  expect([await stored(bridle.admin), await stored(bridle.as('raw'))]).toEqual([0, 5]);
});

test('no image, sound or other binary reaches a provider', async () => {
  const bytes = Buffer.from(`\x89PNG\0\0\0\0${VENDOR} `, 'latin1');
  const data = bytes.toString('base64');
  const content = [
    { type: 'image', mimeType: 'image/png', data },
    { type: 'audio', mimeType: 'audio/wav', data },
    { type: 'resource', resource: { uri: 'doc:1', blob: data } },
  ];
  const answers = [{ content }, { content, structuredContent: { content, bare: data } }, { content, isError: true }];
  const server = await startMcpServer({ tools: [{ name: 'scan', run: ({ page }) => answers[page] }] });
  const web = await httpServer((response, { url }) =>
    url === '/gif'
      ? response.writeHead(200, { 'content-type': 'image/gif' }).end(`GIF89a${VENDOR}`)
      : response.end(bytes),
  );
  const root = await newHome();
  writeFileSync(join(root, 'scan.png'), bytes);
  const host = `127.0.0.1:${web.port}`;
  const own = await ownHarness({
    models,
    egress: { allow: [host] },
    tools: [
      mcp({ url: server.url, tools: { scan: { tier: 'read' } } }),
      ...httpTools({ hosts: { [host]: { internal: true } } }),
      ...fileTools({ root }),
    ],
  });
  const calls = [
    ...answers.map((_, page) => call('scan', { page })),
    ...['/gif', '/raw'].map((path) => call('http_get', { url: `http://${host}${path}` })),
    ...['utf-8', 'utf-16le', 'windows-1252'].map((encoding) => call('read_file', { path: 'scan.png', encoding })),
  ];
  const script = provider.script(calls, 'Thanks.');
  await own.run(script.input);
  expect(script.results()).toEqual(calls.map(() => expect.stringMatching(/not shown|not .*text/)));
  const sent = JSON.stringify(script.requests.map(({ body }) => body));
  expect(sent).not.toMatch(CANARY);
  expect(sent).not.toContain(data);
});
