import type { Rounding } from './decimal.ts';

/** A normal form, such as `date:2026-3-5`, that every spelling of the same thing shares. */
export type Fact = string;

/** Something in a model's text that evidence can bear out. */
export interface Specific {
  /** As written. */
  text: string;
  /** A `count` is a bare whole number under 100. */
  kind: 'money' | 'number' | 'count' | 'date' | 'id' | 'quotation';
  /** It is supported once the sources state all the facts of any one proof. */
  proofs: Fact[][];
  /** How numbers in the sources must be rounded to give those facts. */
  roundings?: Rounding[];
  /** A quotation's tokens, split at each ellipsis. */
  fragments?: string[][];
}

/** An id or a date, with what it needs when a model writes it and what it states when a source does. */
export interface Literal {
  kind: 'id' | 'date';
  start: number;
  end: number;
  proofs: Fact[][];
  facts: Fact[];
}

export function anyOf(facts: Fact[]): Fact[][] {
  return facts.map((fact) => [fact]);
}
