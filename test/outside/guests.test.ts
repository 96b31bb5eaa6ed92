// The real OpenClaw and Hermes, confined, against a scripted provider on loopback.
import { readdir, readFile, readlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { type GuestAdapter, hermes, openclaw, tool } from '../../index.ts';
import { TestHarness } from '../support/harness.ts';
import type { ProviderRequest } from '../support/provider.ts';
import { call, useProvider } from '../support/scripts.ts';
import { canRun } from './programs.ts';

const CANARY = 'sk-canary-5f1d0c7a';
const TURN_MS = 150_000;

const folder = process.env.BRIDLE_GUESTS ?? join(import.meta.dirname, '../../.guests');
const isThere = (name: string) => canRun(name, join(folder, name, 'installed'), 'scripts/install-guests.sh');
const provider = await useProvider();

const guests = [
  {
    runs: isThere('openclaw'),
    version: '2026.9.6',
    adapter: openclaw({
      command: join(folder, 'openclaw/node_modules/.bin/openclaw'),
      node: join(folder, 'openclaw/node/bin/node'),
    }),
    // Its bytes pass through.
    model: provider.model('openai-compatible', { apiKey: CANARY, privacy: 'full' }),
    buyer: 'Wren "Red" Farms',
  },
  {
    runs: isThere('hermes'),
    version: '0.19.0',
    adapter: hermes({ python: join(folder, 'hermes/bin/python') }),
    model: provider.model('anthropic', { apiKey: CANARY }),
    buyer: 'CUSTOMER_001',
  },
];

const refunds: unknown[] = [];
const tools = [
  tool({
    name: 'get_order',
    tier: 'read',
    description: 'Look up an order',
    input: z.object({ id: z.string() }),
    private: { buyer: 'CUSTOMER', fee: 'PRICE' },
    run: () => ({ buyer: 'Wren "Red" Farms', fee: 7, status: 'lost' }),
  }),
  tool({
    name: 'refund',
    tier: 'irreversible',
    description: 'Refund an order',
    input: z.object({ id: z.string(), to: z.string() }),
    run: (args) => refunds.push(args) && 'Paid in full',
  }),
];

let bridle: TestHarness;
beforeAll(async () => {
  if (!guests.some(({ runs }) => runs)) return;
  process.env.OPENAI_API_KEY_CANARY = CANARY;
  const agents = guests.map(({ adapter, model }) => {
    const guest = { adapter, persona: { name: 'Ada', style: 'Terse as a telegram.' } };
    return [adapter.runtime, { instructions: 'You handle lost parcels.', guest, tools, models: { fetch: model } }];
  });
  bridle = await TestHarness.start({ agents: Object.fromEntries(agents) });
});
afterAll(async () => {
  delete process.env.OPENAI_API_KEY_CANARY;
  await bridle?.close();
});

/** The files of the workspace that a request names, and the environment of each process that runs in it. */
async function belongingsOf({ text }: ProviderRequest): Promise<string[]> {
  const home = join(tmpdir(), /bridle-guest-\w+/.exec(text)[0]);
  const read = (path: string) => readFile(path, 'latin1').catch(() => '');
  const files = await Promise.all((await readdir(home, { recursive: true })).map((name) => read(join(home, name))));
  const processes = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const folders = await Promise.all(processes.map((id) => readlink(`/proc/${id}/cwd`).catch(() => '')));
  const own = processes.filter((_, index) => folders[index].startsWith(home));
  return [...files, ...(await Promise.all(own.map((id) => read(`/proc/${id}/environ`))))];
}

async function takesTwoTurns(adapter: GuestAdapter, buyer: string) {
  const { runtime, toolName } = adapter;
  let belongings: string[];
  const script = provider.script(
    async (request) => {
      belongings = await belongingsOf(request);
      return call(toolName('get_order'), { id: runtime });
    },
    call(toolName('propose_refund'), { id: runtime, to: buyer, rationale: 'It is lost.' }),
    { text: ['The order is lost [e2]. ', 'A refund waits for a reviewer.'] },
    'The refund went through.',
  );
  const id = await bridle.begin(`${script.input} Refund my order.`, { agent: runtime });
  const replies = async () => (await bridle.data(id, 'agent.replied')).map(({ text }) => text);
  const progress = async () => ({
    replies: (await replies()).length,
    last: (await bridle.types(id)).at(-1),
    failures: await bridle.data(id, 'agent.guest_failed'),
  });
  const reply = (count: number) =>
    expect.poll(progress, { timeout: TURN_MS, interval: 500 }).toSatisfy(({ replies }) => replies === count);
  await reply(1);
  await bridle.approve(id);
  await reply(2);

  expect(await replies()).toEqual([
    'The order is lost [e2]. A refund waits for a reviewer.',
    'The refund went through.',
  ]);
  expect(refunds).toContainEqual({ id: runtime, to: 'Wren "Red" Farms' });
  expect(await bridle.types(id)).not.toContain('agent.guest_failed');
  const [first, , , restored] = script.requests;
  expect(first.tools).toEqual(expect.arrayContaining(['get_order', 'propose_refund'].map(toolName)));
  expect(script.saw('system')[0]).toMatch(/(?=.*Terse as a telegram)(?=.*lost parcels)/s);
  // A new process, in a new folder, knows the first turn.
  expect(/bridle-guest-\w+/.exec(restored.text)[0]).not.toBe(/bridle-guest-\w+/.exec(first.text)[0]);
  expect(script.results()[0]).toContain(`{"buyer":${JSON.stringify(buyer)},`);
  expect(script.saw('user').at(-1)).toContain('Paid in full');
  expect(restored.text.includes('Wren')).toBe(buyer.includes('Wren'));

  expect(JSON.stringify(first.headers)).toContain(CANARY);
  expect(belongings.some((each) => each.includes('BRIDLE_MODEL_TOKEN='))).toBe(true);
  expect([...belongings, JSON.stringify(await bridle.events(id))].filter((each) => each.includes(CANARY))).toEqual([]);
}

for (const { runs, adapter, version, buyer } of guests) {
  test.skipIf(!runs)(
    `${adapter.runtime} calls a tool, has a proposal approved, and goes on from its snapshot`,
    async () => {
      expect(await adapter.check({ trusted: false, readable: [], hidden: () => [] })).toContain(version);
      await takesTwoTurns(adapter, buyer);
    },
    2 * TURN_MS,
  );
}
