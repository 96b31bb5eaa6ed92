import { test } from 'vitest';
import { hasFeature } from '../support/features.ts';
import { ownHarness } from '../support/harness.ts';
import { refundDesk } from '../support/refunds.ts';
import { button, expectAccessible, PHONE, sees, useBrowser } from './browser.ts';

const browser = hasFeature('what-if') && hasFeature('evals') && (await useBrowser());

test.skipIf(!browser)('a reviewer tries a rule, and opens a rejection that it would have let through', async () => {
  const { config, propose } = refundDesk();
  const bridle = await ownHarness(config);
  for (const decision of ['approve', 'reject'] as const) {
    const { id, digest } = await propose(bridle, 'refund', {});
    await bridle.reviewer.proposals.decide(id, { decision, digest, reason: '<b>Paid already</b>' });
  }
  const { url } = await bridle.reviewer.signIn.link();
  const page = await browser.open(url.replace('/console/', '/console/gradeboard/auto-approval'));
  await page.getByRole('link', { name: /refund.*No rule.*2 reviews: 1 rejected/ }).click();
  const tryRule = (rule: string) =>
    page
      .getByLabel('Rule to try')
      .fill(rule)
      .then(() => button(page, 'Try it').click());
  await tryRule('args.cents <');
  await sees(page.getByRole('alert'), /rule/i);
  await tryRule('args.cents % 100 == 0 && args.cents <= 1000');
  await sees(page, '2 of 2');
  await expectAccessible(page);

  await page.setViewportSize(PHONE.viewport);
  await page.reload();
  await sees(page, '<b>Paid already</b>');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Rejected by reviewer' }).click();
  await sees(page, 'Always needs a reviewer');
});
