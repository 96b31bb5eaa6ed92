import { expect, test } from 'vitest';
import { button, expectAccessible, PHONE, sees, useBrowser } from '../console/browser.ts';
import { ownHarness } from '../support/harness.ts';
import { office, RARELY } from './office.ts';

const browser = await useBrowser();

test.skipIf(!browser)(
  'an operator pauses and runs a schedule in the console, and an auditor only sees its failure',
  async () => {
    const schedules = { nightly: { ...RARELY, timeZone: 'Europe/Berlin', message: 'break' } };
    const bridle = await ownHarness({ ...office().config, schedules });
    const open = async (role: string, path: string, options?: object) =>
      browser.open((await bridle[role].signIn.link()).url.replace('/console/', `/console${path}`), options);

    const page = await open('operator', '/review');
    await page.getByRole('link', { name: 'Schedules' }).click();
    await page.getByRole('link', { name: /nightly.*0 12 29 2 \* \(Europe\/Berlin\).*Next: Feb 29/ }).click();
    await sees(page, 'It has not run yet');
    await button(page, 'Pause').click();
    await page.getByLabel('Reason (optional)').fill('<b>Year end</b>');
    await button(page, 'Pause it').click();
    await sees(page, /Paused by operator.*<b>Year end<\/b>/);

    const runNow = () =>
      button(page, 'Run now')
        .click()
        .then(() => button(page, 'Run it').click());
    await runNow();
    await sees(page.getByRole('region', { name: 'Detail' }), 'Needs review');
    await expectAccessible(page);
    await runNow();
    await sees(page.getByRole('alert'), 'is not over');
    await page.keyboard.press('Escape');
    await button(page, 'Resume').click();
    await button(page, 'Pause').waitFor();
    const { state, runs } = await bridle.auditor.schedules.get('nightly');
    expect([state, runs.length]).toEqual(['active', 1]);
    await page.getByTitle(runs[0].sessionId).click();
    await page.getByRole('link', { name: 'Timeline' }).click();
    for (const text of ['Schedule fired', 'Failure announced']) await sees(page, text);

    const phone = await open('auditor', '/schedules/nightly', { ...PHONE, colorScheme: 'dark' });
    for (const text of ['Needs review', 'needs the role operator']) await sees(phone, text);
    expect(await button(phone, 'Run now').count()).toBe(0);
    await expectAccessible(phone);
  },
);
