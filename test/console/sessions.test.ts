// The console's sessions and budgets in Chromium: they show what is so, lose no work, and can be found again.
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import type { Client } from '../../client/index.ts';
import { shortfallText } from '../../console/budgets/wording.ts';
import { compact, span } from '../../console/ui/format.ts';
import { scriptedModel } from '../../testing/index.ts';
import { file, pdf, photo } from '../inputs/files.ts';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { call, useProvider } from '../support/scripts.ts';
import { QUICK_RETRY, stub, stubTool } from '../support/stubs.ts';
import { latch, never, until } from '../support/waiting.ts';
import { button, expectAccessible, sees, useBrowser } from './browser.ts';

const browser = await useBrowser();
const provider = await useProvider();
/** A call reserves $1, and the mock's usual answer costs a cent. */
const priced = (model: string) =>
  provider.model('anthropic', { model, price: { input: 0, output: 1000 }, maxOutputTokens: 1000, retry: QUICK_RETRY });
const config = {
  models: {
    fetch: [priced('main'), priced('backup')],
    judge: scriptedModel([]),
    vision: scriptedModel(() => JSON.stringify({ description: 'A jar.', tags: [], confidence: 1 })),
  },
  tools: [stubTool('paid', { tier: 'read', price: 0.25 }), stubTool('save', { tier: 'write' })],
  learn: false,
  tenants: {
    capped: { budgets: { tenantDay: { steps: 1, usd: 1.005 } } },
    busy: { limits: { runningSessions: 1 } },
    crowd: {},
  },
};
const bridle = browser && (await useHarness(config));

async function open(client: Client, path: string): Promise<Page> {
  return browser.open((await client.signIn.link()).url.replace('/console/', `/console${path}`));
}

const link = (page: Page, name: string | RegExp) => page.getByRole('link', { name }).first();
const rows = (page: Page) => page.getByRole('list', { name: 'Sessions' }).getByRole('listitem');

async function write(page: Page, text: string): Promise<void> {
  await page.getByRole('textbox').fill(text);
  await page.keyboard.press('Enter');
}

test('figures are not rounded into others, and a cap that is needed is never rounded down', () => {
  expect([90 * 60_000, 91_000, 59_700, 3_600_000, 9_960, 999.7, 12].map((ms) => span(ms))).toEqual([
    '1 h 30 min',
    '1 min 31 s',
    '1 min',
    '1 h',
    '10 s',
    '1.0 s',
    '12 ms',
  ]);
  expect([compact(1049), compact(12_340)]).toEqual(['1,049', '12.3K']);
  const needs = (measure, needed: number) =>
    shortfallText({ scope: 'session', measure, cap: 0, spent: 0, needed }).split('cap of ')[1];
  expect([
    needs('usd', 1.001),
    needs('usd', 0.0451),
    needs('usd', 0.07),
    needs('tokens', 120_049),
    needs('timeMs', 5_400_001),
  ]).toEqual(['$1.001', '$0.046', '$0.07', '120,049', '1 h 30 min 1 s']);
});

describe.skipIf(!browser)('it shows what is so', () => {
  test("a timeline's costs add up to the header's, each model has its own attempts, and the slower of two is marked", async () => {
    const down = { status: 529 };
    const slow = stub({ run: () => new Promise((resolve) => setTimeout(resolve, 1000, 'ok')) });
    const script = provider.script(down, down, down, call('paid', slow.args), call('paid', stub().args), () => never);
    const id = await bridle.begin(script.input);
    const page = await open(bridle.operator, `/sessions/${id}`);
    await until(() => script.requests.length === 6);
    await button(page, 'Stop').click();
    await sees(page, '$1.52');
    await link(page, 'Timeline').click();
    await sees(page, 'Turn ended');
    const shown = await page
      .locator('.phase-model, .phase-tool')
      .evaluateAll((all) =>
        all.map((row) =>
          [...row.querySelectorAll('strong, .badge, :scope > :last-child')].map((part) => part.textContent).join(' | '),
        ),
      );
    expect(shown).toEqual([
      'main | Provider unavailable | 3 attempts | $0.00',
      'backup | $0.01',
      'paid | $0.25',
      'backup | $0.01',
      'paid | $0.25',
      'backup | Stopped | $1.00',
    ]);
    await page.locator('.phase-tool').first().locator('.urgent').waitFor();
    await link(page, 'Budget').click();
    await sees(page.locator('.tiles').first(), '$1.52');
  });

  test('a raise counts only the sessions that go on, and each of the others shows its cap and its need', async () => {
    const { admin } = bridle.tenants.capped.clients;
    for (let made = 0; made < 3; made++)
      await admin.sessions.create({ input: provider.script('Hello.').input, wait: true });
    const page = await open(admin, '/admin');
    const raise = async (field: string, to: string) => {
      await button(page, 'Raise: Everyone, today').click();
      await page.getByLabel(field).fill(to);
      await button(page, 'Raise and resume').click();
    };
    await sees(page, 'Cost: $0.01 of $1.005 (everyone, today). It needs a cap of $1.01');
    await raise('Cost', '50');
    await sees(page, 'Raised, but a cap still holds 2 sessions');
    await sees(page, 'Model calls: 1 of 1 (everyone, today). It needs a cap of 2');
    await expectAccessible(page);
    expect(await admin.sessions.resumeAll()).toMatchObject({
      done: 0,
      left: [{ code: 'budget_exhausted' }, { code: 'budget_exhausted' }],
    });
    await raise('Model calls', '2');
    await sees(page, 'Raised, and resumed 1 session, but a cap still holds 1 session');
  });

  test('a stop and a close say that they wait for a write, and then that it took effect', async () => {
    const written = latch<string>();
    const job = stub({ run: () => written.opened });
    const id = await bridle.begin(provider.script(call('save', job.args)).input);
    const page = await open(bridle.operator, `/sessions/${id}`);
    await sees(page, 'Calling save');
    await button(page, 'Stop').click();
    await sees(page, 'The turn stops once save has finished');
    await sees(page.locator('.bar .badge'), 'Stopping');
    await button(page, 'Close the session').click();
    await button(page, 'Close for good').click();
    await sees(page.locator('.bar .badge'), 'Closing');
    await expectAccessible(page);
    written.open('Saved');
    await sees(page, 'Ran save');
    await sees(page.locator('.bar .badge'), 'Closed');
  });
});

describe.skipIf(!browser)('it is easy to use', () => {
  test('a long list stays live, keeps its place and its filters, and passes off no rows as the results of a search', async () => {
    const { operator } = bridle.tenants.crowd.clients;
    const create = (id: string) => operator.sessions.create({ subject: { id } });
    await create('cust-1');
    for (let made = 0; made < 190; made += 10)
      await Promise.all(Array.from({ length: 10 }, (_, index) => create(`cust-1${made + index}`)));
    const page = await open(operator, '/sessions');
    await page.getByLabel('Audience').selectOption('operator');
    const scroller = page.locator('.scroller');
    const last = rows(page).filter({ has: page.getByText('cust-1', { exact: true }) });
    await until(async () => {
      await scroller.evaluate((element) => element.scrollTo(0, element.scrollHeight));
      return last.isVisible();
    });
    const place = await last.boundingBox();
    await create('newcomer');
    await page.locator('[aria-setsize="192"]').first().waitFor();
    for (const back of [() => link(page, 'All sessions').click(), () => page.goBack()]) {
      await last.click();
      await button(page, "Copy the session's id").waitFor();
      await back();
      await until(async () => (await last.boundingBox()).y === place.y);
      expect(page.url()).toMatch(/audience=operator$/);
    }

    await page.getByLabel('Exact customer id').fill('cust-1');
    await until(async () => (await rows(page).count()) === 1);
    await expectAccessible(page);
    await page.context().setOffline(true);
    await page.getByRole('searchbox').fill('quince');
    await sees(page, 'Not on this device');
    expect(await rows(page).count()).toBe(0);
  });

  test.runIf(hasFeature('inputs'))(
    'words and file names are found together, and a PDF, a photo and a rating come back',
    async () => {
      const { sessions, artifacts, overviews } = bridle.operator;
      const files = [file('Lease-2031.pdf', pdf('Cover', 'The rent is 900')), file('jar.jpg', await photo())];
      const attachments = await Promise.all(files.map((each) => artifacts.upload(each)));
      const script = provider.script('The rent is 900.');
      const { id } = await sessions.create({ input: `${script.input} about my flat`, attachments, wait: true });
      const found = async (query: string) => (await overviews.searchSessions({ query })).items.map((each) => each.id);
      for (const query of ['lease-2031', 'rent FLAT jar.jpg', '"my flat" 900'])
        expect(await found(query), query).toEqual([id]);
      for (const query of ['flat quince', '"flat my"']) expect(await found(query), query).toEqual([]);

      const page = await open(bridle.operator, `/sessions/${id}`);
      const isDrawn = (name: string) =>
        page.getByAltText(name).evaluate((image: HTMLImageElement) => image.naturalWidth);
      await page.getByRole('button', { name: /^Evidence e/ }).click();
      await until(() => isDrawn('Page 2 of Lease-2031.pdf'));
      await expectAccessible(page);
      await expect(artifacts.page(id, attachments[0].hash, 3)).rejects.toThrow('ends at page 2');

      await button(page, 'Good reply').click();
      await until(async () => (await sessions.messages(id)).items.at(-1).rating === 'up');
      expect((await bridle.reviewer.sessions.messages(id)).items.at(-1).rating).toBeUndefined();
      await page.goto(`${bridle.url}/console/sessions/${id}`);
      await page.getByRole('button', { name: 'Good reply', pressed: true }).waitFor();

      await link(page, 'Timeline').click();
      await sees(page, 'Session started');
      await page.context().setOffline(true);
      await link(page, 'Chat').click();
      await sees(page.getByRole('figure'), 'when the connection is back');
      await page.locator('[type=file]').setInputFiles({ name: 'late.txt', mimeType: '', buffer: Buffer.from('Lot 8') });
      await sees(page, 'Waits for a connection');
      await page.context().setOffline(false);
      await until(() => isDrawn('jar.jpg'));
      await until(() => button(page, 'Send').isEnabled());
    },
  );
});

describe.skipIf(!browser)('it loses and blocks no work', () => {
  test('Stop passes a message that must wait, ends only its own turn, and a discarded message is never sent', async () => {
    const { sessions } = bridle.tenants.busy.clients.operator;
    const { id } = await sessions.create({ input: provider.script(() => never).input });
    const page = await open(bridle.tenants.busy.clients.operator, `/sessions/${id}`);
    const { turnId } = (await sessions.get(id)).turn;
    await write(page, 'Never mind');
    await sees(page.locator('.unsent'), 'at their limit');
    const last = provider.script(() => never);
    await write(page, last.input);
    await button(page.locator('.unsent'), 'Discard').first().click();
    await button(page, 'Stop').dblclick();
    await until(() => last.requests.length === 1);
    await sessions.stop(id, { turnId });
    const { items } = await sessions.messages(id);
    expect(items).toMatchObject([{ state: 'stopped' }, { text: last.input, state: 'open' }]);
    await expect(sessions.stop(id, { turnId: 'turn_other' })).rejects.toMatchObject({ status: 404 });
    await sessions.close(id);
  });

  test('six windows on running sessions all stay live, and each can send', async () => {
    const answer = latch<string>();
    const ids = await Promise.all(
      Array.from({ length: 6 }, () => bridle.begin(provider.script(() => answer.opened).input)),
    );
    const first = await open(bridle.operator, `/sessions/${ids[0]}`);
    await sees(first, 'Working');
    const pages = [first];
    for (const id of ids.slice(1)) {
      const page = await first.context().newPage();
      await page.goto(`${bridle.url}/console/sessions/${id}`);
      await sees(page, 'Working');
      pages.push(page);
    }
    await write(pages[5], provider.script('And again.').input);
    await sees(pages[5], 'Queued');
    const queued = (await bridle.operator.sessions.messages(ids[5])).items.at(-1);
    await expect(bridle.operator.sessions.stop(ids[5], { turnId: queued.turnId })).rejects.toMatchObject({
      status: 409,
    });
    // It is the one that follows the changes for all.
    await first.close();
    answer.open('Here it is.');
    for (const page of pages.slice(1)) await sees(page.locator('.from-assistant'), 'Here it is.');
    await sees(pages[5], 'And again.');
  });

  test('a draft outlasts a switch of tab, and one that is sent after a timeout leads to the session that got it', async () => {
    await bridle.restart({ config: { ...config, idleTimeout: '1s' } });
    const { id } = await bridle.operator.sessions.create();
    const page = await open(bridle.operator, `/sessions/${id}`);
    const { input } = provider.script('Got it.');
    await page.getByRole('textbox').fill(input);
    if (hasFeature('inputs'))
      await page.locator('[type=file]').setInputFiles({ name: 'note.txt', mimeType: '', buffer: Buffer.from('Lot 7') });
    await link(page, 'Timeline').click();
    await sees(page, 'Session closed');
    await link(page, 'Chat').click();
    await until(() => button(page, 'Send').isEnabled());
    await page.context().setOffline(true);
    await button(page, 'Send').click();
    await sees(page, '1 action pending sync');
    await page.context().setOffline(false);
    await sees(page, 'Later messages have gone to another');
    await link(page, /^Open /).click();
    for (const text of [input, ...(hasFeature('inputs') ? ['note.txt'] : []), 'Got it.']) await sees(page, text);
  });
});
