// Opens and scrolls a long queue and a long session in Chromium, beside short ones.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';
import type { Client } from '../../client/index.ts';
import { must } from '../../core/session/state.ts';
import { createHarness, type Harness } from '../../index.ts';
import { findChromium, NO_CHROMIUM } from '../../test/support/chromium.ts';
import { chooseDatabase } from '../database.ts';
import { median, progress, type Row } from '../report.ts';
import { BUSY, config, fillQueues, SIZE, SMALL_QUEUE, sessionOf } from './seed.ts';

const REPEATS = 7;
const SMALL_SESSION = 100;
const MAX_RATIO = 1.5;
/** Two frames at 60 Hz: past it, more than one in a row was dropped. */
const MAX_FRAME_MS = 34;

const shown = (selector: string) => `new Promise(function look(done) {
  requestAnimationFrame(() => (document.querySelector(${JSON.stringify(selector)}) ? done(performance.now()) : look(done)));
})`;

/** Scrolls 100 pixels a frame from the middle, and gives the time of each frame. */
const SCROLL = `(async () => {
  const list = document.querySelector('.virtual').parentElement;
  const frame = () => new Promise(requestAnimationFrame);
  list.scrollTop = list.scrollHeight / 2;
  const times = [];
  for (let last = await frame(); times.length < 300; ) {
    list.scrollTop += 100;
    const now = await frame();
    times.push(now - last);
    last = now;
  }
  return times.sort((a, b) => a - b);
})()`;

const JUMP = `(async () => {
  const list = document.querySelector('.virtual').parentElement;
  const start = performance.now();
  list.scrollTop = list.scrollHeight;
  return (await ${shown(`[aria-posinset="${SIZE}"] a`)}) - start;
})()`;

interface View {
  client: Client;
  path: string;
}

/** Each visit has a new profile, so nothing comes from a cache or from the last synced state. */
async function visit<Result>(browser: Browser, { client, path }: View, use: (page: Page) => Promise<Result>) {
  const page = await browser.newPage({ serviceWorkers: 'block', viewport: { width: 1360, height: 860 } });
  await page.goto((await client.signIn.link()).url.replace('/console/', `/console${path}`), { waitUntil: 'commit' });
  return use(page).finally(() => page.close());
}

async function measure(browser: Browser, { clients, tenants }: Harness, short: string, long: string): Promise<Row[]> {
  const busy = { client: must(tenants[BUSY], BUSY).clients.reviewer, path: '/review' };
  const at = (path: string) => ({ client: clients.reviewer, path });
  const open = (view: View, selector: string) => visit(browser, view, (page) => page.evaluate<number>(shown(selector)));
  const rows: Row[] = [];

  await open(at(`/sessions/${short}`), '.message');
  rows.push({
    name: 'chat, long, first open after a restart',
    value: await open(at(`/sessions/${long}`), '.message'),
    unit: 'ms',
  });
  const pairs: [string, string, View, View][] = [
    ['queue', '.virtual a', at('/review'), busy],
    ['timeline', '.virtual a', at(`/sessions/${short}/timeline`), at(`/sessions/${long}/timeline`)],
    ['chat', '.message', at(`/sessions/${short}`), at(`/sessions/${long}`)],
  ];
  for (const [name, selector, small, large] of pairs) {
    progress(`Opening the ${name}`);
    const times = { short: [] as number[], long: [] as number[] };
    while (times.long.length < REPEATS) {
      times.short.push(await open(small, selector));
      times.long.push(await open(large, selector));
    }
    const ratio = median(times.long) / median(times.short);
    rows.push(
      ...Object.entries(times).map(([size, each]) => ({
        name: `${name}, ${size}, open`,
        value: median(each),
        unit: 'ms',
      })),
      { name: `${name}, long against short`, value: ratio, unit: 'x', target: MAX_RATIO, ok: ratio <= MAX_RATIO },
    );
  }

  async function scroll(name: string, page: Page): Promise<void> {
    const times = await page.evaluate<number[]>(SCROLL);
    const value = times[Math.floor(times.length * 0.95)] ?? Number.NaN;
    rows.push({
      name: `${name}, long, 95th percentile frame while scrolling`,
      value,
      unit: 'ms',
      target: MAX_FRAME_MS,
      ok: value <= MAX_FRAME_MS,
    });
  }
  await visit(browser, busy, async (page) => {
    await page.evaluate(shown('.virtual a'));
    await scroll('queue', page);
    rows.push({ name: 'queue, long, jump to the end', value: await page.evaluate<number>(JUMP), unit: 'ms' });
  });
  await visit(browser, at(`/sessions/${long}/timeline`), async (page) => {
    await page.getByText(/steps, [\d,]+ events/).waitFor();
    rows.push({
      name: 'timeline, long, every step loaded',
      value: await page.evaluate<number>('performance.now()'),
      unit: 'ms',
    });
    await scroll('timeline', page);
  });
  return rows;
}

export async function consoleBenchmark(options: { embedded?: boolean }): Promise<Row[]> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NO_CHROMIUM);
  const { url, description, stop } = await chooseDatabase(options);
  const home = await mkdtemp(join(tmpdir(), 'bridle-bench-'));
  async function withHarness<Result>(use: (harness: Harness) => Promise<Result>): Promise<Result> {
    const harness = await createHarness(config, { home, port: 0, env: { BRIDLE_DATABASE_URL: url } });
    return use(harness).finally(harness.close);
  }
  const propose = async ({ sessions }: Client, length: number) => ({
    proposalId: must((await sessions.create({ input: 'refund', wait: true })).pendingProposals[0], 'proposal'),
    length,
  });
  try {
    progress(`Running a session of ${SIZE} events on ${description}`);
    const { short, long, queues } = await withHarness(async (harness) => ({
      short: await sessionOf(harness, SMALL_SESSION),
      long: await sessionOf(harness, SIZE),
      queues: [
        await propose(harness.clients.operator, SMALL_QUEUE),
        await propose(must(harness.tenants[BUSY], BUSY).clients.operator, SIZE),
      ],
    }));
    await fillQueues(url, home, queues);
    const browser = await chromium.launch({ executablePath });
    return await withHarness((harness) => measure(browser, harness, short, long)).finally(() => browser.close());
  } finally {
    await stop?.();
    await rm(home, { recursive: true, force: true });
  }
}
