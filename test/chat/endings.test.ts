import { expect, test } from 'vitest';
import { textsOf, useDesk } from './desk.ts';

const { provider, bridle, staff, customer } = await useDesk({
  idleTimeout: '1s',
  guardrails: { input: [(text) => !text.includes('forbidden')] },
});

test('a chat goes on after an idle timeout, and an edit reaches back across it', async () => {
  const [one, two, edited] = ['One.', 'Two.', 'Edited.'].map((reply) => provider.script(reply));
  const page = await customer();
  await page.chat.sendMessage({ text: one.input });
  await bridle.reaches(page.id, 'closed');
  await page.chat.sendMessage({ text: two.input });
  expect(textsOf(await page.restore())).toEqual([one.input, 'One.', two.input, 'Two.']);
  await page.chat.sendMessage({ text: edited.input, messageId: page.chat.messages[0].id });
  for (const messages of [page.chat.messages, await page.restore()])
    expect(textsOf(messages)).toEqual([edited.input, 'Edited.']);
});

test('a failed turn is an error for staff, who can edit its message, and a fallback text for a customer', async () => {
  const [ours, theirs] = [await staff(), await customer()];
  for (const { chat } of [ours, theirs]) await chat.sendMessage({ text: 'forbidden' });
  expect([ours.chat.error.message, theirs.chat.error]).toEqual(['The turn failed: guardrail', undefined]);
  expect(theirs.part('text').providerMetadata.bridle).toEqual({ role: 'notice' });
  const { input } = provider.script('Hello.');
  await ours.chat.sendMessage({ text: input, messageId: ours.chat.messages[0].id });
  expect(textsOf(await ours.restore())).toEqual([input, 'Hello.']);
});
