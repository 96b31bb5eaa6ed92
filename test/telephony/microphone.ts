// The case of telephony.test.ts that is about the console's microphone, in Chromium with a fake device.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { encodePcm, joined, wavOf } from '../../features/telephony/voice/audio.ts';
import { button, expectAccessible, PHONE, sees, useBrowser } from '../console/browser.ts';
import { call } from '../support/scripts.ts';
import { until } from '../support/waiting.ts';
import { DISCLOSURE } from './desk.ts';

const RATE = 16_000;

export async function microphoneCase({ bridle, provider, speech }): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'bridle-microphone-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const script = provider.script(call('get_order'), 'Your 14 crates have shipped [e2].');
  const said = joined([new Int16Array(RATE * 1.5), speech.phrase(script.input, 400, RATE), new Int16Array(RATE)]);
  const file = join(folder, 'question.wav');
  writeFileSync(file, wavOf(encodePcm(said), 'pcm', RATE));
  const browser = await useBrowser([`--use-file-for-fake-audio-capture=${file}%noloop`]);

  test.skipIf(!browser)('an operator on a phone consents, asks aloud, hears the answer, and hangs up', async () => {
    const { url } = await bridle.operator.signIn.link({});
    const page = await browser.open(url.replace('/console/', '/console/sessions'), {
      ...PHONE,
      permissions: ['microphone'],
    });
    await page.getByRole('link', { name: 'Call', exact: true }).click();
    await sees(page, DISCLOSURE);
    await button(page, 'Start the call').click();
    expect(await button(page, 'Hang up').count()).toBe(0);

    await page.getByLabel('I agree to this call being recorded').tap();
    await button(page, 'Start the call').tap();
    // A reply is in the transcript only once the page has played it to its end.
    await sees(page.getByRole('log'), 'Your 14 crates have shipped.');
    await sees(page.getByRole('log'), script.input);
    await button(page, 'Hang up').click();
    await sees(page, 'The call has ended: hung up. Its recording is stored.');
    const player = page.getByLabel('call.wav', { exact: true });
    await until(() => player.evaluate((audio) => audio.duration > 1));
    await expectAccessible(page);
  });
}
