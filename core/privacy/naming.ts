import { type Dictionary, groupOf, LOOKALIKE } from './dictionary.ts';
import type { Entry } from './schema.ts';

const SPELLINGS = 'bcdefghijklmnopqrstuvwxyz';

/** Gives values their placeholders. What is new stays here, apart from the dictionary, until it is committed. */
export class Naming {
  readonly entries: Entry[] = [];
  readonly literals = new Set<string>();
  readonly #dictionary: Dictionary;
  readonly #groups = new Map<string, Entry[]>();
  readonly #numbers = new Map<string, number>();

  constructor(dictionary: Dictionary) {
    this.#dictionary = dictionary;
  }

  /** Lets text that looks like a placeholder stand, unless the name is taken. Ask about all of it before any `nameOf`. */
  keepsLiteral(token: string): boolean {
    const { entries, madeUp, literals } = this.#dictionary;
    if (entries.has(token) || madeUp.has(token)) return false;
    if (!literals.has(token)) this.literals.add(token);
    return true;
  }

  nameOf(kind: string, value: string, typed: boolean): string {
    const group = groupOf({ kind, value });
    const spellings = this.#groups.get(group) ?? this.#dictionary.groups.get(group) ?? [];
    const known = spellings.find((entry) => entry.value === value);
    if (known) return known.placeholder;

    const letter = SPELLINGS[spellings.length - 1];
    let placeholder = letter && kind !== LOOKALIKE ? `${spellings[0]?.placeholder}${letter}` : this.#next(kind);
    while (this.#isReserved(placeholder)) placeholder = this.#next(kind);
    const entry: Entry = { placeholder, value, ...(typed && { typed }) };
    this.entries.push(entry);
    this.#groups.set(group, [...spellings, entry]);
    return placeholder;
  }

  #next(kind: string): string {
    const number = (this.#numbers.get(kind) ?? this.#dictionary.numbers.get(kind) ?? 0) + 1;
    this.#numbers.set(kind, number);
    return `${kind}_${String(number).padStart(3, '0')}`;
  }

  #isReserved(placeholder: string): boolean {
    const { literals, madeUp } = this.#dictionary;
    return this.literals.has(placeholder) || literals.has(placeholder) || madeUp.has(placeholder);
  }
}
