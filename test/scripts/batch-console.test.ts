// Batches and scripts, in Chromium.
import type { BrowserContextOptions } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { button, expectAccessible, PHONE, sees, useBrowser } from '../console/browser.ts';
import { GROWING, payments, quoted, usePayouts } from './payouts.ts';

const browser = await useBrowser();
const { bridle, job, paid, release, batchOf } = browser ? await usePayouts() : {};

async function open(path: string, options?: BrowserContextOptions) {
  const { url } = await bridle.reviewer.signIn.link({});
  return browser.open(url.replace('/console/', `/console/${path}`), options);
}

describe.skipIf(!browser)('the console', () => {
  test('shows a batch as one item, whose totals follow what is struck', async () => {
    const { sessionId } = await batchOf(payments(40), 40);
    const page = await open('review');
    await page.getByRole('link', { name: /40 × pay/ }).click();
    expect(await page.getByRole('list', { name: 'Queue' }).getByRole('link').count()).toBe(1);
    const [table, totals] = [page.getByRole('grid'), page.getByRole('status', { name: 'Totals' })];
    await sees(totals, '9,401.6');
    expect(await table.getByRole('row').count()).toBeLessThan(30);
    await expectAccessible(page);

    await button(page, 'Only the 2 flagged').click();
    expect(await table.getByRole('row').count()).toBe(3);
    await page.getByLabel('Keep row 5').uncheck();
    await sees(totals, '9,391.2');
    await button(page, 'Only the 2 flagged').click();
    for (const _ of [1, 2]) await button(table, 'amount').click();
    await table.focus();
    for (const key of ['Home', 'ArrowDown', 'ArrowUp', 'Space']) await page.keyboard.press(key);
    await sees(totals, /^391.2$/);
    await page.keyboard.press('End');
    await table.getByRole('row', { selected: true }).getByText('It would pay ACC-35').waitFor();

    await page.getByRole('link', { name: 'Open it by itself' }).click();
    await page.getByRole('link', { name: 'One of 40 rows' }).click();
    await button(page, 'Approve 38 rows, strike 2').waitFor();
    await page.keyboard.press('a');
    await page.getByLabel('Reason, which the script is told').fill('Odd');
    await expectAccessible(page);
    await page.keyboard.press('Control+Enter');
    for (const text of ['1 failed, 37 executed, 2 rejected', '{"receipt":"ACC-0"}']) await sees(page, text);
    await bridle.reaches(sessionId, 'idle');
    expect(paid.splice(0).filter(({ amount }) => amount < 11)).toHaveLength(37);
  });

  test('on a phone, decides no row that joined later, and says who got there first', async () => {
    const { id, sessionId, rows } = await batchOf(GROWING, 2);
    const page = await open(`review/${id}`, PHONE);
    await sees(page, 'more rows may join');
    await release();
    await sees(page, '1 row joined or changed');
    await expectAccessible(page);
    await button(page, 'Approve 2 rows').tap();
    await bridle.as('ada').batches.decide(id, { strike: quoted(rows.slice(1)) });
    await button(page, 'Approve').tap();
    await sees(page.getByRole('alert'), 'Nothing was decided. Row 2: ada has already rejected');
    await button(page, 'Close').tap();
    await button(page, 'Approve 1 row').tap();
    await button(page, 'Approve').tap();
    await sees(page, '1 pending, 1 executed, 1 rejected');
    await button(page, 'Add to the table').tap();
    await button(page, 'Reject all').tap();
    await page.getByLabel('Reason, which the script is told').fill('Too much');
    await button(page, 'Reject').tap();
    await bridle.reaches(sessionId, 'idle');
    expect(paid.splice(0)).toMatchObject([{ to: 'a' }]);
  });

  test("folds a script's calls under it, and shows its code", async () => {
    const code = `// <b>Look</b>\nawait Promise.all([1, 2, 3].map((n) => look({ n })));\nawait look({}).catch(() => {});`;
    const page = await open(`sessions/${(await bridle.run(job(code))).id}`);
    await page.getByText('Ran a script').click();
    expect(await page.locator('pre').textContent()).toBe(code);
    await page.getByRole('link', { name: 'See it in the timeline' }).click();
    await sees(page, 'agent.script_ended');
    expect(await page.locator('pre.script').textContent()).toBe(code);
    const calls = page.getByRole('link', { name: /^tool look/i });
    expect(await calls.count()).toBe(0);
    await page.getByRole('button', { name: /3 × look, Call refused/ }).click();
    expect(await calls.count()).toBe(3);
    await expectAccessible(page);
  });
});
