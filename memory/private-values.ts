// What a session knows to be private goes with each memory that it leaves.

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

/** For a text that is about to lose some of its words, which could leave a part of a value. */
export function withoutPrivate({ masks }: Session, text: string): string {
  return placesIn(text, masks.dictionary.matcher).reduce(
    (rest, { start, end }) => rest.slice(0, start) + ' '.repeat(end - start) + rest.slice(end),
    text,
  );
}
