// Where each value of a turn's calls came from. One that was said is a parameter, and is never kept.
import { inForm } from '../../core/prompt/procedures.ts';
import { instructionsOf } from '../../core/prompt/text.ts';
import type { Session } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import type { Fill, Recipe } from '../../core/types/procedures.ts';
import { specificsIn } from '../../grounding/index.ts';
import { placesIn } from '../../privacy/lasting-text.ts';
import { canonical } from '../../values/digest.ts';
import { isJsonObject, type Json } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { clipIn } from '../private-values.ts';
import { wordsOf } from '../terms.ts';
import { CALENDAR_UNIT, isOfTheClock } from './calendar.ts';
import { freshName, typeOfValue } from './examples.ts';
import { GAP, replaced, type Token, tokensIn, typeOfText } from './wording.ts';

const CONSTANT = { chars: 40, items: 10 };
const AFFIXES = /^([^\p{L}\p{N}]*)(.*?)([^\p{L}\p{N}\p{M}]*)$/su;

/** Says whether a text has the value, as whole words and in any case. */
export function holding(texts: string[]): (value: Json) => boolean {
  const wordsIn = (text: string) =>
    ` ${
      text
        .toLowerCase()
        .match(/[\p{L}\p{N}\p{M}]+/gu)
        ?.join(' ') ?? ''
    } `;
  let all: string | undefined;
  const has = (value: Json): boolean => {
    if (Array.isArray(value)) return value.every(has);
    all ??= wordsIn(texts.join('\n').replace(/(?<=\d),(?=\d{3})/g, ''));
    return !isJsonObject(value) && all.includes(wordsIn(String(value)));
  };
  return has;
}

export const isTrivial = (value: Json) => [0, 1, true, false, null, ''].includes(value as never);

export interface Hole {
  name: string;
  value: Json;
  isDecimal?: true;
}

export interface Setting {
  /** The step's text. */
  text: string;
  /** The model could have made the value up from a result, or the call has an effect. */
  isDoubtful: boolean;
}

/** A turn's message, as the values of its calls are found in it. */
export class Request {
  readonly parameters: Recipe['parameters'] = {};
  readonly #session: Session;
  readonly #message: string;
  readonly #tokens: Token[];
  readonly #slots = new Map<Token, { name: string; span: Token[] }>();
  readonly #unsaid = new Map<string, string>();
  readonly #isGuidance: (value: Json) => boolean;
  readonly #isPersonal: (value: Json) => boolean;

  /** `vocabulary` is what every session of the agent may be shown. */
  constructor(session: Session, turn: Turn, vocabulary: string[]) {
    this.#session = session;
    this.#message = clipIn(session, turn.input, LIMITS.exampleChars).replace(/[{}]/g, GAP);
    this.#tokens = tokensIn(this.#message);
    const procedures = turn.primed.flatMap(({ kind, text }) => (kind === 'procedure' ? text : []));
    const others = turn.primed.flatMap(({ kind, text }) => (kind === 'procedure' ? [] : text));
    const { metadata, subject, actor } = session.identity;
    this.#isGuidance = holding([...vocabulary, ...procedures]);
    this.#isPersonal = holding([
      JSON.stringify([metadata, subject, actor, turn.context, session.forActor]),
      instructionsOf(session),
      turn.input,
      ...others,
    ]);
  }

  #spansOf(text: string): Token[][] {
    const keys = tokensIn(text).map(({ key }) => key);
    const spans = this.#tokens.map((_, at) => this.#tokens.slice(at, at + keys.length));
    // "IN" and "in" are different things.
    const isSame = (span: Token[]) => text.length > 2 || !/\p{L}/u.test(text) || this.#textOf(span) === text;
    return spans.filter((span) => keys.length > 0 && keys.every((key, at) => span[at]?.key === key) && isSame(span));
  }

  #textOf = (span: Token[]) => this.#message.slice(span[0]?.start, span.at(-1)?.end);

  #claim(spans: Token[][], hole: string, type: Recipe['parameters'][string]): string | undefined {
    const [first] = spans;
    const claims = spans.flat().flatMap((token) => this.#slots.get(token) ?? []);
    const [known] = claims;
    if (!first || new Set(spans.flat()).size < spans.flat().length) return undefined;
    if (known) {
      const isSameValue = this.#textOf(known.span) === this.#textOf(first) && this.parameters[known.name] === type;
      return isSameValue ? known.name : undefined;
    }
    const name = freshName(hole, this.parameters);
    this.parameters[name] = type;
    for (const span of spans) for (const token of span) this.#slots.set(token, { name, span });
    return name;
  }

  /** The fill of a value that the message gives. */
  said({ name, value, isDecimal }: Hole): Fill | undefined {
    if (typeof value === 'number') {
      const spans = this.#tokens.filter(
        ({ key }) => /^\d/.test(key) && Number(key.replace(/,(?=\d{3})/g, '')) === value,
      );
      const parameter = this.#claim(
        spans.map((token) => [token]),
        name,
        'number',
      );
      return parameter === undefined ? undefined : { parameter, isDecimal };
    }
    if (typeof value !== 'string') return undefined;
    const [, before = '', core = '', after = ''] = AFFIXES.exec(value) ?? [];
    const whole = this.#spansOf(value);
    const spans = whole.length > 0 ? whole : this.#spansOf(core);
    const text = this.#textOf(spans[0] ?? []);
    const affixes = { before: before || undefined, after: after || undefined };
    const forms = ([undefined, 'lower', 'upper', 'title'] as const).map((each) => ({ ...affixes, case: each }));
    const form = forms.find((each) => inForm(text, each) === value);
    const parameter = form && this.#claim(spans, name, typeOfText(text));
    return parameter === undefined ? undefined : { parameter, ...form };
  }

  /** The figures and private values of the message that are in no slot, and that `kept` does not have. */
  #particulars(kept: string) {
    const isKept = holding([kept]);
    const figures = specificsIn(this.#message).flatMap(({ text }) => (isKept(text) ? [] : this.#spansOf(text).flat()));
    const places = placesIn(this.#message, this.#session.masks.dictionary.matcher);
    return this.#tokens.filter(
      (token) =>
        !this.#slots.has(token) &&
        (figures.includes(token) ||
          (/\p{N}/u.test(token.key) && !isKept(token.key)) ||
          places.some(({ start, end }) => start < token.end && token.start < end)),
    );
  }

  #isConstant(value: Json, setting: Setting): boolean {
    if (Array.isArray(value))
      return value.length <= CONSTANT.items && value.every((each) => this.#isConstant(each, setting));
    if (isTrivial(value) && !CALENDAR_UNIT.test(setting.text)) return true;
    const text = String(value);
    if (isJsonObject(value) || text.length > CONSTANT.chars || isOfTheClock(text)) return false;
    if (typeof value === 'number' && value <= 366 && CALENDAR_UNIT.test(setting.text)) return false;
    if (placesIn(text, this.#session.masks.dictionary.matcher).length > 0) return false;
    if (this.#particulars(setting.text).length > 0 && /\d/.test(text)) return false;
    if (this.#isGuidance(value)) return true;
    const words = wordsOf(text).flatMap(({ word, isStop }) => (isStop ? [] : word));
    return !setting.isDoubtful && !words.some(this.#isPersonal);
  }

  /** The fill of a value that neither the message nor a result gives. Ask `said` about every value first. */
  unsaid({ name, value, isDecimal }: Hole, setting: Setting): Fill {
    if (this.#isConstant(value, setting)) return { constant: value, isDecimal };
    const key = canonical([name, value]);
    const parameter = this.#unsaid.get(key) ?? freshName(name, this.parameters);
    this.#unsaid.set(key, parameter);
    this.parameters[parameter] = typeOfValue(value);
    return { parameter, isDecimal };
  }

  /** `text` is the procedure's, whose figures stay. */
  wording(text: string): string {
    const slots = [...new Map([...this.#slots.values()].map((slot) => [slot.span, slot])).values()];
    return replaced(this.#message, [
      ...slots.map(({ name, span }) => ({ start: span[0]?.start ?? 0, end: span.at(-1)?.end ?? 0, text: `{${name}}` })),
      ...this.#particulars(text).map((token) => ({ ...token, text: GAP })),
    ]);
  }
}
