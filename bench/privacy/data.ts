import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

const line = z.object({ text: z.string(), spans: z.array(z.object({ type: z.string(), value: z.string().min(1) })) });

export interface Label {
  type: string;
  value: string;
  /** The data gives no offsets, so these are all the places where the value stands. */
  places: { start: number; end: number }[];
}

export interface Sentence {
  text: string;
  labels: Label[];
  /** On an odd line of the file, counting from 1. */
  isHeldOut: boolean;
}

export function placesOf(text: string, value: string): Label['places'] {
  const places = [];
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + 1)) {
    places.push({ start, end: start + value.length });
  }
  const whole = places.filter(({ start, end }) => !/[\p{L}\d]/u.test((text[start - 1] ?? '') + (text[end] ?? '')));
  if (places.length === 0) throw new Error(`A labelled value is not in its sentence: ${value}`);
  return whole.length > 0 ? whole : places;
}

export function readSentences(data: string): Sentence[] {
  const lines = readFileSync(join(data, 'pii/sentences.jsonl'), 'utf8').trim().split('\n');
  return lines.map((json, index) => {
    const { text, spans } = line.parse(JSON.parse(json));
    const labels = spans.map(({ type, value }) => ({ type, value, places: placesOf(text, value) }));
    return { text, labels, isHeldOut: index % 2 === 0 };
  });
}
