// Attaches to a memory those of the session's private values that it holds.

import type { Session } from '../core/session/state.ts';
import { clipBetween, placesIn } from '../privacy/lasting-text.ts';
import { privateValuesIn } from '../privacy/marks.ts';
import type { MemoryItem } from './engine.ts';
import { wordsShownOf } from './revisions.ts';

export function withPrivateValues<Item extends MemoryItem>({ masks }: Session, item: Item): Item {
  const values = wordsShownOf(item).flatMap((text) => privateValuesIn(masks.dictionary, text ?? ''));
  return values.length > 0 ? { ...item, private: values } : item;
}

export function clipIn({ masks }: Session, text: string, length: number): string {
  return clipBetween(text, length, masks.dictionary.matcher);
}

/** Blanks out private values. Use it before dropping words from a text, which could leave part of a value. */
export function withoutPrivate({ masks }: Session, text: string): string {
  return placesIn(text, masks.dictionary.matcher).reduce(
    (rest, { start, end }) => rest.slice(0, start) + ' '.repeat(end - start) + rest.slice(end),
    text,
  );
}
