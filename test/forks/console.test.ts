// Forks, hand-offs and paused calls, in Chromium.
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { button, expectAccessible, sees, useBrowser } from '../console/browser.ts';
import { useHarness } from '../support/harness.ts';
import { DESK, frontDesk } from './front-desk.ts';

const { config, paid } = frontDesk();
const browser = await useBrowser();
const bridle = browser && (await useHarness(config));

async function signedIn(role: string, path: string): Promise<Page> {
  const { url } = await bridle[role].signIn.link({});
  return browser.open(url.replace('/console/', `/console/sessions/${path}`));
}

const link = (page: Page, name: string | RegExp) => page.getByRole('link', { name }).first();

describe.skipIf(!browser)('the console', () => {
  test('an operator forks from a step, and the fork leads back to it', async () => {
    const { id } = await bridle.run('hello', DESK);
    await bridle.say(id, 'pay Ada');
    const page = await signedIn('operator', `${id}/timeline`);
    await link(page, /^review pay/i).click();
    await button(page, 'Fork from here').click();
    await page.getByLabel('Another model').fill('nobody/nothing');
    await button(page, 'Fork').click();
    await sees(page.getByRole('alert'), 'nobody/nothing');
    await expectAccessible(page);
    await page.getByLabel('Another model').fill('');
    await page.getByLabel('Instructions').fill('Be a pirate.');
    await button(page, 'Fork').click();
    for (const text of ['This is a fork of', 'Earlier reply', 'Arr!']) await sees(page, text);
    await link(page, 'Timeline').click();
    await sees(page, 'Not run again');
    expect(paid).toEqual(['Ada']);
    await link(page, id.slice(-6)).click();
    await page.waitForURL(`**/${id}/timeline?step=*`);
  });

  test('each step and reply names its agent across a hand-off, and a reviewer cannot fork', async () => {
    const { id } = await bridle.run('hello', { ...DESK, messages: [{ role: 'user', text: '<i>Hi</i>' }] });
    await bridle.say(id, 'transfer me');
    const page = await signedIn('reviewer', id);
    for (const text of ['<i>Hi</i>', 'Agent desk', 'desk handed the conversation to billing', 'Agent billing'])
      await sees(page, text);
    await link(page, 'Timeline').click();
    await link(page, /Hand-off to billing/).click();
    await sees(page, 'agent.handed_off');
    expect(await page.locator('.phase-prime .agent').allTextContents()).toEqual(['desk', 'desk', 'billing']);
    expect(await button(page, 'Fork from here').count()).toBe(0);
  });

  test('a banner says what a call waits for, and only a child is said to be delegated', async () => {
    const { id } = await bridle.run('locate me', DESK);
    const page = await signedIn('operator', `${id}/timeline`);
    for (const text of ['locate waits for its result', '<b>maps</b>\\u{202e}', 'Waits for the client'])
      await sees(page, text);
    const [{ callId }] = (await bridle.operator.sessions.get(id)).pendingInputs;
    await bridle.operator.sessions.answerCall(id, callId, { result: { city: 'Oslo' } });
    await sees(page, 'From the client');
    await bridle.operator.sessions.send(id, { input: 'ask the clerk' });
    await sees(page, "ask_clerk waits for the user's credentials: calendar");
    await link(page, /Agent clerk/).click();
    const [{ childId }] = await bridle.data(id, 'agent.child_requested');
    await page.getByTitle(childId).click();
    await link(page, 'Chat').click();
    await sees(page, 'delegated this task');
    await bridle.operator.sessions.supplyCredentials(id, { credentials: { calendar: 'secret' } });
    await bridle.reaches(id, 'idle');

    const linked = await bridle.operator.sessions.create({ ...DESK, parentSessionId: id });
    await page.goto(page.url().replace(childId, linked.id));
    await sees(page, 'This was started from');
    expect(await page.getByText('delegated this task').count()).toBe(0);
  });
});
