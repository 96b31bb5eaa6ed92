// A call in real speech. espeak-ng is both the caller's voice and the agent's.
import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { decodePcm, joined, resampler } from '../../../features/telephony/voice/audio.ts';
import { scriptedModel } from '../../../testing/index.ts';
import { ownHarness } from '../../support/harness.ts';
import { until } from '../../support/waiting.ts';
import { deskConfig, hears, LINE, passGate } from '../../telephony/desk.ts';
import { startSpeech } from '../../telephony/speech.ts';
import { startTelnyx } from '../../telephony/telnyx.ts';
import { canRun } from '../programs.ts';

const ESPEAK = '/usr/bin/espeak-ng';

function spoken(text: string, rate: number): Int16Array {
  const wav = execFileSync(ESPEAK, ['--stdout', '-z', '--stdin'], { input: text });
  return resampler(wav.readUInt32LE(24), rate)(decodePcm(wav.subarray(44)));
}

/** Whether the audio holds that speech, sample for sample but for the noise of the line. */
function holds(audio: Int16Array, text: string): boolean {
  const all = spoken(text, 8000);
  const wanted = all.subarray(400, all.length - 800);
  const matchesAt = (at: number) =>
    wanted.every((sample, index) => Math.abs(sample - audio[at + index]) <= 100 + Math.abs(sample) / 4);
  return audio.some((_, at) => matchesAt(at));
}

const CALLER = ['Where is my order?', 'Wait.', 'What did it cost?'];
const ANSWER = [
  'Your order has shipped.',
  'It holds 14 crates, and each of them was checked before it left.',
  'Thank you.',
];

test.runIf(canRun('espeak-ng', ESPEAK, 'apt-get install espeak-ng'))(
  'a caller is heard, answered, and heard again when they interrupt',
  async () => {
    const hear = (audio: Int16Array) => CALLER.filter((text) => holds(audio, text)).join(' ');
    const [speech, telnyx] = [
      await startSpeech({ hear, speak: (text) => spoken(text, 24_000) }),
      await startTelnyx({ speed: 3 }),
    ];
    onTestFinished(() => Promise.all([speech.close(), telnyx.close()]));
    const fetch = scriptedModel(({ input, results }) => {
      if (input.includes('cost')) return 'It came to 87 dollars [e2].';
      return results[0] ? ANSWER.join(` [${results[0].label}] `) : { calls: [{ name: 'get_order', args: {} }] };
    });
    const bridle = await ownHarness(deskConfig(telnyx, { fetch, ...speech.models }));
    telnyx.webhookUrl = `${bridle.ingressUrl}/telnyx/webhooks`;

    const leg = telnyx.ring('+15550100201', LINE);
    const { phone } = leg;
    const id = await passGate(bridle, leg);
    phone.stallAfter = 5;
    await phone.say(spoken(CALLER[0], 8000));
    await until(() => phone.sentencesHeard === 5 && phone.queuedSentences() === 2 && phone.framesIntoSentence === 10);
    await phone.say(joined([spoken(CALLER[1], 8000), new Int16Array(2000), spoken(CALLER[2], 8000)]));
    await hears(leg, 6);

    expect(speech.heard).toEqual(['Where is my order?', 'Wait. What did it cost?']);
    expect(await bridle.data(id, 'agent.voice_interrupted')).toMatchObject([
      { heard: ANSWER[0], cut: ANSWER[1], unheard: ANSWER[2] },
    ]);
    expect((await bridle.auditor.sessions.get(id)).reply).toMatchObject({
      verified: true,
      evidence: [{ tool: 'get_order' }],
    });
    const reached = [...ANSWER, 'It came to 87 dollars.'].map((text) => holds(phone.audioHeard(), text));
    expect([reached, telnyx.faults]).toEqual([[true, false, false, true], []]);
  },
);
