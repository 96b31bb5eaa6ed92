import type { Rounding } from '../values/decimal.ts';
import { currenciesOf } from './currencies.ts';
import { unitsFit } from './measures.ts';
import type { NormalForm, Specific, Unit } from './mention.ts';
import type { Listener } from './source-forms.ts';
import { unitOfKey } from './stated-units.ts';

/** Strikes off specifics as the sources state their forms. */
export class Prover implements Listener {
  readonly roundings: Rounding[];
  readonly converts: boolean;
  readonly unproved: Set<Specific>;
  /** Prices whose value was found without a currency. The currencies that the sources name elsewhere then decide. */
  readonly unpriced = new Set<Specific>();
  readonly #waiting = new Map<NormalForm, Set<{ specific: Specific; lacks: Set<NormalForm> }>>();
  readonly #endingLengths = new Set<number>();
  readonly #heard = new Set<string>();
  readonly #series = new Set<NormalForm>();
  readonly #keyUnits = new Map<string, Unit | undefined>();

  constructor(specifics: Specific[]) {
    this.unproved = new Set(specifics);
    const wanted = specifics.flatMap(({ roundings = [] }) => roundings);
    this.roundings = [...new Map(wanted.map((each) => [`${each.direction}${each.exponent}`, each])).values()];
    for (const specific of specifics) {
      for (const forms of specific.proofs) {
        const proof = { specific, lacks: new Set(forms) };
        for (const form of forms) {
          this.#waiting.set(form, (this.#waiting.get(form) ?? new Set()).add(proof));
          if (form.startsWith('ending:')) this.#endingLengths.add(form.length - 'ending:'.length);
        }
      }
    }
    this.converts = [...this.#waiting.keys()].some((form) => form.startsWith('measure:'));
  }

  unitOfKey(key: string): Unit | undefined {
    if (!this.#keyUnits.has(key)) this.#keyUnits.set(key, unitOfKey(key));
    return this.#keyUnits.get(key);
  }

  state(forms: NormalForm[], unit?: Unit, currencies: string[] = []): boolean {
    for (const form of forms) {
      this.#settle(form, unit, currencies);
      if (form.startsWith('series:')) this.#series.add(form);
      if (!form.startsWith('id:')) continue;
      for (const length of this.#endingLengths) this.#settle(`ending:${form.slice(-length)}`, undefined, []);
    }
    return this.unproved.size === 0;
  }

  /**
   * Call it after the last source. A name needs no proof unless the sources have another of its series, as Q3 for Q4.
   */
  excuseNames(): void {
    for (const name of this.unproved) if (name.series && !this.#series.has(name.series)) this.unproved.delete(name);
  }

  #settle(form: NormalForm, unit: Unit | undefined, currencies: string[]): void {
    const proofs = this.#waiting.get(form);
    if (!proofs) return;
    // Each form is weighed only once, however often a source repeats it and however many claims wait for it.
    const heard = `${form} ${unit?.names} ${unit?.isDoubtful} ${currencies}`;
    if (this.#heard.has(heard)) return;
    this.#heard.add(heard);
    for (const { specific, lacks } of proofs) {
      const fit = fitOf(specific, unit, currencies);
      if (fit === 'unpriced') this.unpriced.add(specific);
      else if (fit && lacks.delete(form) && lacks.size === 0) this.unproved.delete(specific);
    }
  }
}

function fitOf(claim: Specific, unit: Unit | undefined, currencies: string[]): boolean | 'unpriced' {
  if (claim.kind !== 'money') return !claim.unit || !unit || unitsFit(claim.unit, unit);
  if (unit && !unit.isDoubtful && currenciesOf(unit).length === 0) return false;
  // Cents name no currency.
  const claimed = claim.unit?.names;
  return !claimed || (currencies.length === 0 ? 'unpriced' : claimed.some((code) => currencies.includes(code)));
}
