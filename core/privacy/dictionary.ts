import { isDistinctive, keyOf, Matcher } from './matcher.ts';
import type { Entry, Masking, PrivateValue } from './schema.ts';

/** A kind, a number and, for a further spelling of the same value, a letter: CUSTOMER_001, CUSTOMER_001b. */
export const PLACEHOLDER = /(?<![A-Z])[A-Z]+_\d{3,6}(?!\d)[A-Za-z0-9]*/g;
/** A placeholder whose case a model has changed, unless it was there to begin with. */
export const RECASED = /(?<!\w)[A-Za-z][a-z]+_\d{3,6}[a-z]?(?!\w)/g;

export const mayHoldPlaceholder = (text: string) => /_\d{3}/.test(text);

/** A model that writes one of these kinds means a placeholder, whether or not the session has any of it. */
const USUAL_KINDS = new Set(
  'PLACEHOLDER PERSON NAME CUSTOMER VENDOR SUPPLIER EMAIL PHONE CARD IBAN IDNUMBER IP SECRET ADDRESS PRICE AMOUNT VOLUME LOT TEXT'.split(
    ' ',
  ),
);

export const kindOf = (placeholder: string) => placeholder.slice(0, placeholder.indexOf('_'));

/** Spellings that share a group share a number. A value too common to tell anything has a group in each kind. */
export function groupOf({ kind, value }: PrivateValue): string {
  const key = keyOf(value);
  return isDistinctive(key) ? key : `${kind}:${value}`;
}

/** One session's placeholders, each for exactly one text. Only the fold adds to it. */
export class Dictionary {
  readonly entries = new Map<string, Entry>();
  readonly groups = new Map<string, Entry[]>();
  /** The highest number of each kind. */
  readonly numbers = new Map<string, number>();
  readonly literals = new Set<string>();
  /** No value ever gets one of these names: the transcript holds them, meaning nothing. */
  readonly madeUp = new Set<string>();
  /** Every value to mask wherever it occurs, whether or not it has a placeholder yet. */
  readonly matcher = new Matcher();
  /** Of those, the ones that only a mark makes known, so that no other session could find them. */
  readonly marked = new Matcher();

  watch({ kind, value }: PrivateValue, { marked = false } = {}): void {
    if (!isDistinctive(keyOf(value))) return;
    this.matcher.add(value, kind);
    if (marked) this.marked.add(value, kind);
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
      this.numbers.set(kind, Math.max(this.numbers.get(kind) ?? 0, number));
      if (kind !== LOOKALIKE) this.watch({ kind, value });
    }
  }

  /** Of a token that a model wrote, and that has the shape of a placeholder. */
  isMadeUp(token: string): boolean {
    if (this.entries.has(token) || this.literals.has(token)) return false;
    const kind = kindOf(token);
    const upper = kind.toUpperCase();
    if (kind !== upper) return this.entries.has(upper + token.slice(kind.length));
    return USUAL_KINDS.has(kind) || this.numbers.has(kind);
  }
}

/** The kind of a text that looks like a placeholder which is already taken. */
export const LOOKALIKE = 'TEXT';
