import type { Rounding } from '../values/decimal.ts';

/** A normal form, such as `date:2026-3-5`, that every spelling of the same thing shares. */
export type NormalForm = string;

/** What a value is counted in: any one of these currency codes or units of measure. */
export interface Unit {
  names: string[];
  /** What was taken for its name may be an ordinary word. */
  isDoubtful?: boolean;
}

/** Something in a model's text that evidence can bear out. */
export interface Specific {
  /** As written. */
  text: string;
  /** A `count` is a bare whole number under 100. A `name`, such as EU261, can stand with no source that holds it. */
  kind: 'money' | 'number' | 'count' | 'date' | 'id' | 'name' | 'quotation';
  /** It is supported once the sources state all the forms of any one proof. */
  proofs: NormalForm[][];
  /** A value that a source gives in another unit is no proof. */
  unit?: Unit;
  /** A name needs a proof only if the sources state this series. */
  series?: NormalForm;
  /** How numbers in the sources must be rounded to give those forms. */
  roundings?: Rounding[];
  /** A quotation's tokens, split at each ellipsis. */
  fragments?: string[][];
}

/** An id or a date, with what it needs when a model writes it and what it states when a source does. */
export interface Literal {
  kind: 'id' | 'date';
  start: number;
  end: number;
  proofs: NormalForm[][];
  forms: NormalForm[];
}

export function anyOf(forms: NormalForm[]): NormalForm[][] {
  return forms.map((form) => [form]);
}
