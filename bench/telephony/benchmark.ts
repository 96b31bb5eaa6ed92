// Calls through the double of Telnyx, in real time. Each question but the first interrupts the answer before it.
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../test/support/waiting.ts';
import { startSpeech, tone } from '../../test/telephony/speech.ts';
import { startTelnyx, type TelnyxDouble } from '../../test/telephony/telnyx.ts';
import { startChild, withoutOwnSettings } from '../child.ts';
import { chooseDatabase } from '../database.ts';
import { percentile, progress, type Row } from '../report.ts';
import { FIRST_TOKEN_MS, SENTENCES, startModel, WORD_MS, wordsIn } from './model.ts';

const NUMBER = '+15550100000';
const PAUSE_MS = 500;
const DELAY_MS = { transcription: 150, speech: 100 };
const QUESTION = tone(300, 400);
const LOADS = [
  { name: 'alone', calls: 1, turns: 8 },
  { name: '20_calls', calls: 20, turns: 5 },
];
/** The calls of a load start over this long, which is about one turn. */
const SPREAD_MS = 2000;
const TARGETS = { firstAudio: 1500, fullReply: 3000, share: 10, bargeIn: 100 };

/** What the pause and the services take, until the word at that index has been written and its sentence spoken. */
const fixedMs = (word: number) =>
  PAUSE_MS + DELAY_MS.transcription + 2 * FIRST_TOKEN_MS + word * WORD_MS + DELAY_MS.speech;
const FIXED_MS = {
  firstAudio: fixedMs(wordsIn(SENTENCES[0] ?? '').length - 1),
  fullReply: fixedMs(wordsIn(SENTENCES.join(' ')).length - 1),
};

interface Turn {
  firstAudio: number;
  fullReply: number;
  bargeIn?: number;
}

async function call(telnyx: TelnyxDouble, turns: number): Promise<Turn[]> {
  const leg = telnyx.ring(`+1555020${String(telnyx.legs.length).padStart(4, '0')}`, NUMBER);
  const { phone } = leg;
  for (const [prompts, keys] of [
    [2, '1'],
    [3, '1234#'],
    [4, ''],
  ] as const) {
    await until(() => phone.sentencesHeard >= prompts);
    phone.press(keys);
  }
  const measured: Turn[] = [];
  while (measured.length < turns) {
    const { start, end } = await phone.say(QUESTION);
    const since = (kind: keyof typeof phone.arrivals, from: number) =>
      phone.arrivals[kind].filter((at) => at > from).map((at) => at - from);
    const fullReply = await until(() => since('mark', end)[SENTENCES.length - 1]);
    // A frame is sent once its 20 ms have been spoken.
    measured.push({
      firstAudio: since('media', end)[0] ?? Number.NaN,
      fullReply,
      bargeIn: since('clear', start - 20)[0],
    });
  }
  await telnyx.hangUp(leg);
  return measured;
}

const p95 = (values: number[]) => percentile(values, 0.95);

function rowsOf(load: string, turns: Turn[], isJudged: boolean): Row[] {
  const row = (name: string, value: number, unit: string, target?: number): Row => ({
    name: `voice.${load}.${name}`,
    value,
    unit,
    ...(target && { target, ok: value <= target }),
  });
  const timed = (name: string, measure: keyof typeof FIXED_MS) => {
    const total = p95(turns.map((turn) => turn[measure]));
    if (isJudged) return [row(`${name}_p95`, total, 'ms', TARGETS[measure])];
    const own = total - FIXED_MS[measure];
    return [
      row(`${name}_p95`, total, 'ms', TARGETS[measure]),
      row(`${name}_harness`, own, 'ms'),
      row(`${name}_harness_share`, (100 * own) / total, '%', TARGETS.share),
    ];
  };
  return [
    ...timed('first_audio', 'firstAudio'),
    ...timed('full_reply', 'fullReply'),
    row('barge_in_p95', p95(turns.flatMap(({ bargeIn }) => bargeIn ?? [])), 'ms', TARGETS.bargeIn),
  ];
}

export async function voice({ embedded, checks }: { embedded?: boolean; checks: boolean }): Promise<Row[]> {
  const home = mkdtempSync(join(tmpdir(), 'bridle-bench-'));
  process.once('exit', () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
  const [prompt, sentence] = [tone(440, 200, 24_000), tone(440, 3000, 24_000)];
  const speak = (text: string) => (SENTENCES.some((each) => each.startsWith(text.slice(0, -1))) ? sentence : prompt);
  const speech = await startSpeech({ delayMs: DELAY_MS, hear: () => 'Where is my order?', speak });
  const [database, model, telnyx] = [await chooseDatabase({ embedded }), await startModel(), await startTelnyx()];
  const harness = startChild(join(import.meta.dirname, 'bridle.mjs'), {
    ...withoutOwnSettings(process.env),
    BRIDLE_DATABASE_URL: database.url,
    BENCH_SETUP: JSON.stringify({
      home,
      number: NUMBER,
      telnyx: { ...telnyx.access, publicKey: telnyx.publicKey },
      models: { fetch: model.options, ...speech.models },
      audiences: checks ? {} : { customer: { checks: [] } },
    }),
  });
  try {
    progress(`Node ${process.version}, ${availableParallelism()} cores, ${database.description}`);
    progress(
      `A pause of ${PAUSE_MS} ms, transcription ${DELAY_MS.transcription} ms, two model calls of ${FIRST_TOKEN_MS} ms and ` +
        `${WORD_MS} ms a word, speech ${DELAY_MS.speech} ms: ${FIXED_MS.firstAudio} ms to first audio, ${FIXED_MS.fullReply} ms in all`,
    );
    telnyx.webhookUrl = `${await harness.receive<string>()}/telnyx/webhooks`;
    progress('Warming up');
    await Promise.all([1, 2, 3, 4, 5].map(() => call(telnyx, 2)));
    const rows: Row[] = [];
    for (const { name, calls, turns } of LOADS) {
      progress(`${calls} at once, ${turns} turns each`);
      const placed = Array.from({ length: calls }, (_, index) =>
        sleep((index * SPREAD_MS) / calls).then(() => call(telnyx, turns)),
      );
      rows.push(...rowsOf(name, (await Promise.all(placed)).flat(), checks));
    }
    return rows;
  } finally {
    await harness.stop();
    await Promise.all([telnyx.close(), speech.close(), model.close(), database.stop?.()]);
  }
}
