import { readDate } from './dates.ts';
import { BIRTHDATE, type Dictionary, groupOf, LOOKALIKE, numberOf } from './dictionary.ts';
import type { People } from './people.ts';
import type { Entry } from './schema.ts';

const SPELLINGS = 'bcdefghijklmnopqrstuvwxyz';

/** Gives values their placeholders. What is new stays here, apart from the dictionary, until it is committed. */
export class Naming {
  readonly entries: Entry[] = [];
  readonly literals = new Set<string>();
  readonly #dictionary: Dictionary;
  readonly #people: People;
  readonly #groups = new Map<string, Entry[]>();
  readonly #sharing = new Map<string, string[]>();
  readonly #numbers = new Map<string, number>();

  constructor(dictionary: Dictionary, people: People) {
    this.#dictionary = dictionary;
    this.#people = people;
  }

  /**
   * Whether placeholder-like text may stay, as its name is not taken. Call it for all such text before any `nameOf`.
   */
  keepsLiteral(token: string): boolean {
    const { entries, madeUp, literals } = this.#dictionary;
    if (entries.has(token) || madeUp.has(token)) return false;
    if (!literals.has(token)) this.literals.add(token);
    return true;
  }

  /** The spellings of a value share a number, and so do a person's name and those of its parts that nobody else has. */
  nameOf(kind: string, value: string, typed: boolean): string {
    const group = groupOf({ kind, value });
    const { own, all } = this.#people.keysOf(group);
    const related = own
      .flatMap((each) => this.#spellingsOf(each))
      .filter(({ placeholder }) => this.#groupsOf(numberOf(placeholder)).every((each) => all.includes(each)));
    const known = related.find((entry) => entry.value === value);
    if (known) return known.placeholder;

    const shared = related[0] && kind !== LOOKALIKE ? numberOf(related[0].placeholder) : '';
    const letter = SPELLINGS[this.#groupsOf(shared).length - 1];
    // The year is what a model needs to tell a child from an adult.
    const year = kind === BIRTHDATE ? readDate(value)?.year : undefined;
    const suffix = year ? `Year${year}` : '';
    let placeholder = (letter ? shared + letter : this.#next(kind)) + suffix;
    while (this.#isReserved(placeholder)) placeholder = this.#next(kind) + suffix;
    const entry: Entry = { placeholder, value, ...(typed && { typed }) };
    this.entries.push(entry);
    this.#groups.set(group, [...this.#spellingsOf(group), entry]);
    this.#sharing.set(numberOf(placeholder), [...this.#groupsOf(numberOf(placeholder)), group]);
    return placeholder;
  }

  #spellingsOf(group: string): Entry[] {
    return this.#groups.get(group) ?? this.#dictionary.groups.get(group) ?? [];
  }

  #groupsOf(number: string): string[] {
    return this.#sharing.get(number) ?? this.#dictionary.sharing.get(number) ?? [];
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
