import { readDate } from './dates.ts';
import { isDistinctive, keyOf, Matcher } from './matcher.ts';
import { PERSON, People } from './people.ts';
import type { Entry, Masking, PrivateValue } from './schema.ts';

/** A kind, a number and, for a further spelling or a part of the same value, a letter: CUSTOMER_001, CUSTOMER_001b. */
export const PLACEHOLDER = /(?<![A-Z])[A-Z]+_\d{3,6}(?!\d)[A-Za-z0-9]*/g;
/** A placeholder whose case or zeros a model has changed, unless it was there to begin with. */
export const ALTERED = /(?<!\w)(?:[A-Za-z][a-z]+_\d{3,6}|[A-Z]+_\d\d?)[a-z]?(?!\w)/g;

export const mayHoldPlaceholder = (text: string) => /_\d/.test(text);

export const kindOf = (placeholder: string) => placeholder.slice(0, placeholder.indexOf('_'));

/** The kind and the number alone. */
export const numberOf = (placeholder: string) => placeholder.replace(/(?<=_\d+)[A-Za-z].*/, '');

export const BIRTHDATE = 'BIRTHDATE';

/** Spellings that share a group share a number. A value too common to be distinctive is grouped by its kind too. */
export function groupOf({ kind, value }: PrivateValue): string {
  const key = keyOf((kind === BIRTHDATE && readDate(value)?.iso) || value);
  return isDistinctive(key) ? key : `${kind}:${value}`;
}

/** One session's placeholders, each for exactly one text. Only the fold adds to it. */
export class Dictionary {
  readonly entries = new Map<string, Entry>();
  readonly groups = new Map<string, Entry[]>();
  /** For each kind and number, such as CUSTOMER_001, the groups of the entries that share it. */
  readonly sharing = new Map<string, string[]>();
  /** The highest number of each kind. */
  readonly numbers = new Map<string, number>();
  readonly literals = new Set<string>();
  /** Placeholders that a model made up. No value ever gets one, as the transcript already holds them. */
  readonly madeUp = new Set<string>();
  /** Every value to mask wherever it occurs, whether or not it has a placeholder yet. */
  readonly matcher = new Matcher();
  readonly people = new People();

  watch({ kind, value }: PrivateValue): void {
    this.matcher.add(value, kind);
    if (kind === PERSON) this.people.add(value);
  }

  add({ entries = [], literals = [], watched = [] }: Masking): void {
    for (const literal of literals) this.literals.add(literal);
    for (const each of watched) this.watch(each);
    for (const entry of entries) {
      const { placeholder, value } = entry;
      const kind = kindOf(placeholder);
      const group = groupOf({ kind, value });
      const number = Number.parseInt(placeholder.slice(kind.length + 1), 10);
      this.entries.set(placeholder, entry);
      this.groups.set(group, [...(this.groups.get(group) ?? []), entry]);
      this.sharing.set(numberOf(placeholder), [...(this.sharing.get(numberOf(placeholder)) ?? []), group]);
      this.numbers.set(kind, Math.max(this.numbers.get(kind) ?? 0, number));
      if (kind !== LOOKALIKE) this.watch({ kind, value });
    }
  }

  /** Whether a placeholder-shaped token that a model wrote stands for no value. */
  isMadeUp(token: string): boolean {
    if (this.entries.has(token) || this.literals.has(token)) return false;
    const kind = kindOf(token);
    const number = token.slice(kind.length);
    if (kind !== kind.toUpperCase()) return this.entries.has(kind.toUpperCase() + number);
    // A code such as HTTP_404 is not a placeholder. A token numbered like one, or 999, is, whatever its kind.
    return this.numbers.has(kind) || /^_(0\d\d|999)(?!\d)/.test(number);
  }
}

/** The kind of a text that looks like a placeholder which is already taken. */
export const LOOKALIKE = 'TEXT';
