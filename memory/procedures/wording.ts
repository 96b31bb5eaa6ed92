// A request with `{name}` in place of each value, and `…` in place of words that are left out.
import type { ParameterType } from '../../core/types/procedures.ts';
import type { JsonObject } from '../../values/json.ts';

export const GAP = '…';

export interface Token {
  /** In lower case. A slot's is its name in braces. */
  key: string;
  start: number;
  end: number;
}

const segmenter = new Intl.Segmenter('und', { granularity: 'word' });
/** Other signs, such as `<` and `-`, change what is asked. */
const SILENT = /^[\s.,;:!?'"“”‘’„«»¿¡。、，？！؟]+$/u;
const SLOT = /\{\w+\}/g;
const MAX_VALUE_TOKENS = { words: 4, code: 12, date: 5, email: 12, number: 1, json: 0 };
const MAX_READINGS = 3;

export function tokensIn(text: string, offset = 0): Token[] {
  return [...segmenter.segment(text)]
    .filter(({ segment }) => !SILENT.test(segment))
    .map(({ segment, index }) => ({
      key: segment.normalize('NFKC').toLowerCase().replace('’', "'"),
      start: offset + index,
      end: offset + index + segment.length,
    }));
}

export function tokensOfWording(wording: string): Token[] {
  const tokens: Token[] = [];
  let from = 0;
  for (const { 0: key, index } of wording.matchAll(SLOT)) {
    tokens.push(...tokensIn(wording.slice(from, index), from), { key, start: index, end: index + key.length });
    from = index + key.length;
  }
  return [...tokens, ...tokensIn(wording.slice(from), from)];
}

export const hasSlot = (wording: string, parameter: string) => wording.includes(`{${parameter}}`);
export const isSlot = (key: string) => key.length > 2 && key.startsWith('{');

const keysByExample = new WeakMap<object, string[]>();

export function keysOf(example: { asked: string }): string[] {
  const keys = keysByExample.get(example) ?? tokensOfWording(example.asked).map(({ key }) => key);
  keysByExample.set(example, keys);
  return keys;
}

export const fixedWordsOf = (example: { asked: string }) =>
  keysOf(example).filter((key) => !isSlot(key) && key !== GAP);

/** Puts each text in place of its span. Spans do not overlap. */
export function replaced(text: string, spans: (Pick<Token, 'start' | 'end'> & { text: string })[]): string {
  return spans
    .toSorted((one, other) => other.start - one.start)
    .reduce((rest, span) => rest.slice(0, span.start) + span.text + rest.slice(span.end), text)
    .replace(/…(?:[\s\p{P}](?<![{}]))*…/gu, GAP)
    .replace(/\s+/g, ' ')
    .trim();
}

export function typeOfText(text: string): ParameterType {
  if (/^\S+@\S+$/.test(text)) return 'email';
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return 'date';
  // The day and the month could be either way round.
  if (/^\d{1,4}([-/.]\d\d?){1,2}(\d\d)?$/.test(text)) return 'json';
  return /\p{N}/u.test(text) ? 'code' : 'words';
}

/** "1,500" and "1.500" mean different numbers in different places, so the harness reads neither. */
const PLAIN_NUMBER = /^(?:\d{1,15}|\d{1,3}(?:,\d{3}){2,4}|\d{1,13}\.\d\d?)$/;

function readValue(type: ParameterType, text: string, keys: string[], isValueWord: (key: string) => boolean) {
  if (type === 'number') return PLAIN_NUMBER.test(text) ? Number(text.replaceAll(',', '')) : undefined;
  if (typeOfText(text) !== type) return undefined;
  const isOneValue = type === 'words' ? keys.every(isValueWord) && !/[,;]/.test(text) : !/[\s,;]/.test(text);
  return isOneValue ? text : undefined;
}

/**
 * The values with which a message has exactly this wording. There are several readings only where slots adjoin.
 * `isValueWord` says whether a word may be part of a value, rather than of the question.
 */
export function readingsOf(
  message: string,
  example: { asked: string; parameters: Record<string, ParameterType> },
  isValueWord: (key: string) => boolean,
  said = tokensIn(message),
): JsonObject[] {
  const pattern = keysOf(example);
  const readings: JsonObject[] = [];
  function read(from: number, at: number, values: JsonObject): void {
    const key = pattern[from];
    if (readings.length >= MAX_READINGS || said.length - at < pattern.length - from) return;
    if (key === undefined) return void (at === said.length && readings.push(values));
    if (!isSlot(key)) return void (key === said[at]?.key && read(from + 1, at + 1, values));
    const name = key.slice(1, -1);
    const type = example.parameters[name] ?? 'json';
    for (let end = at + 1; end <= Math.min(said.length, at + MAX_VALUE_TOKENS[type]); end++) {
      const keys = said.slice(at, end).map((token) => token.key);
      const value = readValue(type, message.slice(said[at]?.start, said[end - 1]?.end), keys, isValueWord);
      if (value !== undefined && (values[name] ?? value) === value) read(from + 1, end, { ...values, [name]: value });
    }
  }
  read(0, 0, {});
  return readings;
}
