import { findNames } from '../../privacy/names/index.ts';
import { findPatterns } from '../../privacy/patterns.ts';
import { redact } from '../../privacy/redact.ts';
import { median, type Row } from '../report.ts';
import type { Sentence } from './data.ts';
import { detectorsListing } from './known.ts';
import { hiddenIn, prose } from './masker.ts';

const SIZES = { '100 KB': 100_000, '1 MB': 1_000_000 };
const LIST_LENGTHS = [1000, 100_000];
const REPEATS = 7;
const CALLS_PER_SAMPLE = 1000;

/** Processor time, which other programs on the machine disturb less than they do the clock. */
async function medianMs(work: () => unknown): Promise<number> {
  await work();
  const times = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const started = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(started);
    times.push((user + system) / 1000);
  }
  return median(times);
}

/** Terms share their first words, as a real list's do. */
const termOf = (index: number) => `Grower ${(index % 977).toString(36)} Lot ${index.toString(36)}x`;

/** The sentences over and over, each followed by one of the first 1,000 terms. */
function textOf(sentences: Sentence[], size: number): string {
  let text = '';
  for (let index = 0; text.length < size; index++) {
    text += `${sentences[index % sentences.length]?.text} See ${termOf(index % 1000)}.\n`;
  }
  return text.slice(0, size);
}

const TOOL_RESULT = JSON.stringify(
  Array.from({ length: 12 }, (_, index) => ({
    order_id: String(4_107_812_777 + index * 7919),
    placed: '2026-03-15T10:30:00Z',
    customer: index % 2 ? 'Priya Natarajan' : 'Tom Baker',
    email: `buyer${index}@example.com`,
    product: 'Water Bottle',
    total: 123.45,
  })),
);

export async function speedRows(sentences: Sentence[]): Promise<Row[]> {
  const rows: Row[] = [];
  const times: number[] = [];
  // Otherwise the first row pays for compiling the code.
  const warmUp = detectorsListing([termOf(0)], 'light');
  await medianMs(() => hiddenIn(prose(textOf(sentences, SIZES['1 MB'])), warmUp));
  for (const length of LIST_LENGTHS) {
    const detectors = detectorsListing(
      Array.from({ length }, (_, index) => termOf(index)),
      'light',
    );
    for (const [label, size] of Object.entries(SIZES)) {
      const text = textOf(sentences, size);
      const value = await medianMs(() => hiddenIn(prose(text), detectors));
      times.push(value);
      rows.push({ name: `Masking ${label} against ${length.toLocaleString('en-US')} terms`, value, unit: 'ms' });
    }
  }
  const [, shortList = 0, shortText = 0, both = 0] = times;
  const ratio = (name: string, value: number, target: number) => ({
    name,
    value,
    unit: 'x',
    target,
    ok: value <= target,
  });
  const sample = await medianMs(() => {
    for (let call = 0; call < CALLS_PER_SAMPLE; call++) {
      for (const detect of [findPatterns, findNames, redact]) detect(TOOL_RESULT);
    }
  });
  return [
    ...rows,
    ratio('Time for 10 times the text', both / shortText, 15),
    ratio('Time for 100 times the terms', both / shortList, 1.5),
    { name: 'Detecting and redacting in a 2 KB tool result', value: (sample * 1000) / CALLS_PER_SAMPLE, unit: 'µs' },
  ];
}
