// The people whom a session knows by name, so that "Tom" and "Mr Becker" are hidden and are seen to be Tom Becker.
import { keyEndingIn } from './detect/fields.ts';
import type { Finding } from './finding.ts';
import { keyOf, Matcher, type Token } from './matcher.ts';

export const PERSON = 'PERSON';

export const GIVEN_NAME_KEY = keyEndingIn(
  '(?:first|given|fore)_name vorname pr[ée]nom voornaam f[öo]rnamn fornavn etunimi imi[ęe] primeiro_nome ^名',
);
export const FAMILY_NAME_KEY = keyEndingIn(`
  (?:last|family|sur)_name (?:nach|familien)name apellidos? sobrenome cognome achternaam efternamn e(?:f|t)ternavn sukunimi
  nazwisko фамилия ^姓`);

const BETWEEN_WORDS = /[\s,·・]+/;
/** Chinese, Japanese and Korean names have no space, and are shortened to their first or last two characters. */
const UNSPACED_NAME = /^[\p{sc=Han}\p{sc=Hangul}]{3,5}$/u;
const LONGEST_NAME = 8;
/** Of a genitive, or of a case in the Slavic languages and Finnish. */
const ENDING = /^(?:e?s|[aeiuy]|i?e(?:go|mu|m)|o[mu]|ov[aeiu]?|i?n|ll[ae]|[аеуыюя]|[оеы][ми])$/;
const LONGEST_ENDING = 4;
const SHORTEST_STEM = 4;

/** The parts of a name. If it has capitals, its lower-case particles are left out. */
function partsOf(name: string): string[] {
  const characters = [...name];
  if (UNSPACED_NAME.test(name)) return [characters.slice(0, 2).join(''), characters.slice(-2).join('')];
  const words = name.split(BETWEEN_WORDS).filter((word) => /\p{L}/u.test(word));
  return name === name.toLowerCase() ? words : words.filter((word) => /[\p{Lu}\p{Lo}]/u.test(word));
}

/** The keys of a full name, in any order of its words, and of its parts. */
interface Person {
  names: string[];
  parts: string[];
}

export class People {
  readonly #known: People | undefined;
  /** By the key of a full name or of a part, and by sorted parts. Null for a part that several people have. */
  readonly #byKey = new Map<string, Person | null>();
  readonly #parts = new Matcher();
  readonly #stems = new Set<string>();

  /** `known` is read as if its people were this object's own, and is never changed. */
  constructor(known?: People) {
    this.#known = known;
  }

  get isEmpty(): boolean {
    return this.#parts.isEmpty && (this.#known?.isEmpty ?? true);
  }

  add(name: string): void {
    const words = partsOf(name);
    const key = keyOf(name);
    if (words.length > LONGEST_NAME || this.#personOf(key)?.names.includes(key)) return;
    const parts = words.map(keyOf);
    for (const word of words) this.#parts.add(word.replace(/^\P{L}+|[^\p{L}\p{M}]+$/gu, ''), PERSON);
    for (const stem of parts.flatMap((part) => [part, part.replace(/[aая]$/, '')])) {
      if (stem.length >= SHORTEST_STEM) this.#stems.add(stem);
    }
    if (parts.length < 2) return;
    const identity = parts.toSorted().join('|');
    const same = this.#personOf(identity);
    const person = { names: [...(same?.names ?? []), key], parts };
    for (const each of [identity, ...person.names]) this.#byKey.set(each, person);
    for (const part of parts) {
      const owner = this.#personOf(part);
      this.#byKey.set(part, owner === undefined || owner === same || owner === person ? person : null);
    }
  }

  /** The parts of their names in a text, inflected ones too. */
  find(text: string, tokens: Token[]): Finding[] {
    const found = this.#known?.find(text, tokens) ?? [];
    if (this.#parts.isEmpty) return found;
    const inflected = tokens.filter(({ key, start }) => this.#isInflected(key) && /\p{Lu}/u.test(text.charAt(start)));
    return found.concat(
      this.#parts.find(text, tokens),
      inflected.map(({ start, end }) => ({ start, end, kind: PERSON })),
    );
  }

  /** For the one person whom a key can mean: the keys that are theirs alone, and all their keys. */
  keysOf(key: string): { own: string[]; all: string[] } {
    const person = this.#personOf(key);
    if (!person) return { own: [key], all: [key] };
    const all = [...person.names, ...person.parts];
    return { own: all.filter((each) => this.#personOf(each) === person), all };
  }

  #personOf(key: string): Person | null | undefined {
    return this.#byKey.has(key) || !this.#known ? this.#byKey.get(key) : this.#known.#personOf(key);
  }

  #isInflected(key: string): boolean {
    for (let length = Math.max(key.length - LONGEST_ENDING, SHORTEST_STEM); length < key.length; length++) {
      if (this.#stems.has(key.slice(0, length)) && ENDING.test(key.slice(length))) return true;
    }
    return false;
  }
}
