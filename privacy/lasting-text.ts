// Private values in a text that outlives its session: a memory, or a document.
import { clip } from '../values/text.ts';
import type { Finding } from './finding.ts';
import { Matcher, tokensOf } from './matcher.ts';
import type { PrivateValue } from './schema.ts';

export function matcherOf(values: PrivateValue[] = []): Matcher {
  const matcher = new Matcher();
  for (const { value, kind } of values) matcher.add(value, kind);
  return matcher;
}

export const placesIn = (text: string, matcher: Matcher): Finding[] =>
  matcher.isEmpty ? [] : matcher.find(text, tokensOf(text));

/** Those of the values that the texts hold, in any spelling, in a fixed order. Undefined if there are none. */
export function heldIn(texts: (string | null | undefined)[], values: PrivateValue[] = []): PrivateValue[] | undefined {
  if (values.length === 0) return undefined;
  const matcher = matcherOf(values);
  const held = texts.flatMap((text) => valuesIn(text ?? '', matcher));
  const kinds = new Map(held.map(({ value, kind }) => [value, kind]));
  const all = [...kinds].map(([value, kind]) => ({ kind, value }));
  return all.length > 0 ? all.sort((one, other) => (one.value < other.value ? -1 : 1)) : undefined;
}

/** The matcher's values that occur in the text, as the text spells them. */
export function valuesIn(text: string, matcher: Matcher): PrivateValue[] {
  const found = placesIn(text, matcher).map(({ kind, start, end }) => [text.slice(start, end), kind] as const);
  return [...new Map(found)].map(([value, kind]) => ({ kind, value }));
}

/** `clip`, but never through one of the places: half of a value would not be recognised, and so not be masked. */
export function clipOutside(text: string, length: number, places: Pick<Finding, 'start' | 'end'>[]): string {
  if (text.length <= length) return text;
  let cut = clip(text, length).length - 1;
  for (const { start, end } of places.toSorted((one, other) => other.start - one.start)) {
    if (start < cut && cut < end) cut = start;
  }
  return `${text.slice(0, cut)}…`;
}

export function clipBetween(text: string, length: number, values: Matcher): string {
  return text.length <= length ? text : clipOutside(text, length, placesIn(text, values));
}
