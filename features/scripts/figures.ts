// A script cannot make evidence of a figure that the model made up.
import { type Grounds, isConversion, isOperandIn, specificsIn, unsupported } from '../../grounding/index.ts';
import { isJsonObject, type Json, stringsIn } from '../../values/json.ts';
import type { Use } from './bindings.ts';
import type { Flow } from './flow.ts';

const WITHHELD = '(withheld)';
/** Beside those that `calculate` allows: seconds and milliseconds, days of a month, and bytes. */
const CONVERSIONS = new Set([30, 1024, 1440, 60_000, 86_400, 3_600_000, 86_400_000, 0.01, 0.001]);

const figuresIn = (text: string) =>
  specificsIn(text).filter((each) => each.kind !== 'quotation' && each.kind !== 'name' && !/^[01]$/.test(each.text));

const spelt = (value: number) => value.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 20 });

/** The figures of the script's text that reach its output, and that the model was never shown. */
function madeUpIn({ numbers, texts }: Flow, shown: string[]) {
  const isGiven = ({ value, use }: Flow['numbers'][number]) =>
    value === 0 || value === 1 || (use === 'scale' && (CONVERSIONS.has(value) || isConversion(spelt(value))));
  const isOperand = ({ value, use }: { value: string | number; use: Use }) =>
    (use === 'operand' || use === 'scale') && !/\p{L}{2}/u.test(String(value));
  const unshown = (isChosen: typeof isOperand) => {
    const numerals = numbers.filter((each) => isChosen(each) && !isGiven(each)).map(({ value }) => spelt(value));
    const figures = texts.filter(isChosen).flatMap(({ value }) => figuresIn(value));
    return [
      ...[...new Set(numerals)].filter((numeral) => !isOperandIn(numeral, shown)),
      ...unsupported(figures, shown).map(({ text }) => text),
    ];
  };
  /** What is computed from an operand is made up too. */
  return { operands: unshown(isOperand), copied: unshown((each) => !isOperand(each)) };
}

function mapTexts(value: Json, change: (text: string) => string): Json {
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change));
  if (isJsonObject(value)) {
    const entries = new Map<string, Json>();
    for (const [key, each] of Object.entries(value)) {
      // Keys that become alike must not cost an entry.
      let changed = change(key);
      while (entries.has(changed)) changed += '_';
      entries.set(changed, mapTexts(each, change));
    }
    return Object.fromEntries(entries);
  }
  if (typeof value !== 'string' && typeof value !== 'number') return value;
  const changed = change(String(value));
  return changed === String(value) ? value : changed;
}

const keysIn = (value: Json): string[] =>
  typeof value === 'object' && value
    ? [...(Array.isArray(value) ? [] : Object.keys(value)), ...Object.values(value).flatMap(keysIn)]
    : [];

/**
 * Takes out of a script's output each figure that may rest on a made-up one. `results` are those of its calls: a figure
 * that they hold stays, unless it is the made-up one itself. Undefined if nothing is taken out.
 */
export function withholdMadeUp(output: Json, flow: Flow, grounds: Grounds, results: () => Iterable<string>) {
  const { operands, copied } = madeUpIn(flow, [...grounds.records, ...(grounds.trustsHearsay ? grounds.hearsay : [])]);
  const madeUp = [...new Set([...operands, ...copied])];
  if (madeUp.length === 0 && !flow.isRandom) return undefined;
  const figures = [...new Set([...stringsIn(output), ...keysIn(output)])].flatMap(figuresIn);
  const others = new Set(unsupported(figures, madeUp));
  const computed = operands.length > 0 || flow.isRandom ? unsupported([...others], results()) : [];
  // An id that the model wrote is as good as any, if a result has it too.
  const own = figures.filter((each) => !others.has(each));
  const isId = ({ kind }: (typeof own)[number]) => kind === 'id';
  const unfounded = [...own.filter((each) => !isId(each)), ...unsupported(own.filter(isId), results()), ...computed];
  const withheld = new Set(unfounded.map(({ text }) => text));
  if (withheld.size === 0) return undefined;

  const without = (text: string) =>
    figuresIn(text)
      .map((figure) => figure.text)
      .filter((figure) => withheld.has(figure))
      .sort((one, other) => other.length - one.length)
      .reduce((rest, figure) => rest.replaceAll(figure, WITHHELD), text);
  const cause = madeUp.length > 0 ? `${madeUp.slice(0, 5).join(', ')}, which you were not shown` : 'a random number';
  return { output: mapTexts(output, without), cause };
}
