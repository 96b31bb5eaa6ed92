import type { Finding } from '../finding.ts';
import { type Cue, type CueReader, isReadable } from './cues.ts';
import { digitsOf, eachMatch, matchAt } from './matches.ts';

const GAP = '[ .-]';
const INTERNATIONAL = new RegExp(String.raw`\+(?<![\w+]\+) ?\(?[1-9](?:(?:${GAP}|[()/]){0,3}\d){7,14}(?!\d)`, 'g');
const SIGNED_DECIMAL = /^\+ ?[\d ]+\.\d{1,8}$/;
/** A sum, a range or a list of amounts or times. */
const DECIMALS = /^\+? ?\(?\d+\.\d\d?\)? ?[ /-]|^[1-9]\d* [/-] /;
const NORTH_AMERICAN = new RegExp(
  String.raw`\b\d{3}(?:\)${GAP}?|${GAP})\d{3}${GAP}\d{4}(?!\d|[.-]\d)(?<=((?:\b(?:00)?1${GAP}?)?\(?)\d{3}.{1,2}\d{3}.\d{4})`,
  'g',
);
const DIGIT_GROUPS = new RegExp(
  String.raw`\b\d(?:(?:${GAP}|\)${GAP}?| ?\(|/| [/-] )?\d){6,24}(?![\dA-WYZa-df-wyz_])`,
  'g',
);
const EXTENSION = /,? ?(?:x|ext\.?|extension) ?\d{1,6}\b/iy;
const IN_A_CODE = /(?<=\w[-./_]|\d[,:]|[#$€£¥+]|[$€£¥] )/y;
const CODE_GOES_ON = /[a-z]|-\w|[:,]\d{1,3}\b|": ?[{[]/iy;
const UNIT =
  / ?(?:[%$€£¥]|(?:ms|[kmg]i?b|kg|km|usd|eur|gbp|people|(?!is|as|was|has|does|plus|thanks|pls|works)[a-z]+s)\b)/iy;
const DATE =
  /^(?:(?:19|20)\d\d([-./ ])(?:0?[1-9]|1[0-2])(?:\1[0-3]?\d)?|[0-3]?\d([-./ ])[0-3]?\d\2(?:19|20)\d\d|\d\d?([-/])\d\d?\3\d\d)(?: |$)/;
/** A decimal, an IPv4 address or a version, thousands set off by points, a year and a number, a round range, ZIP+4. */
const OTHER_NUMBER =
  /^(?:[1-9][\d ]*\.\d+|0\.\d+|(?:\d{1,3}\.){3}\d{1,3}|[1-9]\d{0,2}(?:\.\d{3})+|(?:19|20)\d\d\D+\d{3,6}|[1-9]\d*0\D+[1-9]\d*00|\d{5}-\d{4})$/;
const EPOCH = /^1\d{9}(?:\d{3})?$/;
const THOUSANDS = /^[1-9]\d?(?:\s\d{3})+$|\s000$/;

/** Groups of one length that only rise, such as the sizes 38 40 42 44. */
const isSeries = (groups: string[]) =>
  groups.length > 2 &&
  groups.every((group, place) => group.length === groups[0]?.length && group > (groups[place - 1] ?? '1'));

function looksDialled(value: string, digits: string): boolean {
  if (/^\d{1,5}\)/.test(value)) return true;
  const groups = value.split(/\D+/);
  if (groups.length === 1) return /^0[1-9]\d{8,9}$/.test(digits);
  if (digits.startsWith('0')) return digits.length >= 8;
  if (digits.length > 12 || THOUSANDS.test(value) || isSeries(groups) || value.includes('/')) return false;
  if (groups.length === 2) return /^(?:\d{3,5}\D\d{4,8}|\d\d\D\d{7,8})$/.test(value);
  return digits.length >= 8 && groups.every((group, place) => group.length > 1 || place === 0);
}

function isLocalNumber(value: string, cue: Cue | undefined, isCounted: boolean): boolean {
  const digits = digitsOf(value);
  if (digits.length > 15 || DATE.test(value)) return false;
  if (cue?.kind === 'phone' && cue.direct) return !/\.\d\d?$/.test(value) || value.split('.').length > 2;
  if (cue?.direct || isCounted || DECIMALS.test(value) || OTHER_NUMBER.test(value)) return false;
  return (cue?.kind === 'phone' && !EPOCH.test(value)) || looksDialled(value, digits);
}

export function findPhones(text: string, cueAt: CueReader): Finding[] {
  const phones: Finding[] = [];
  const add = (start: number, end: number) => {
    const opens = text[start - 1] === '(' && text.slice(start, end).includes(')') ? 1 : 0;
    phones.push({ start: start - opens, end: end + (matchAt(text, end, EXTENSION)?.[0].length ?? 0), kind: 'PHONE' });
  };
  eachMatch(text, INTERNATIONAL, ({ 0: value, index }, end) => {
    if (!SIGNED_DECIMAL.test(value) && !DECIMALS.test(value) && !THOUSANDS.test(value.slice(1))) add(index, end);
  });
  eachMatch(text, NORTH_AMERICAN, ({ 0: value, 1: prefix = '', index }, end) => {
    const start = index - (prefix === '(' && !value.includes(')') ? 0 : prefix.length);
    const cue = cueAt(start, end);
    if (
      cue?.kind === 'phone' ||
      !((isReadable(cue) && cue?.isKey) || /\w-|#/.test(text.slice(Math.max(0, start - 2), start)))
    ) {
      add(start, end);
    }
  });
  const covered = new Map(phones.map(({ start, end }) => [end, start]));
  eachMatch(text, DIGIT_GROUPS, ({ 0: value, index: start }, end) => {
    if ((covered.get(end) ?? end) <= start) return;
    const cue = cueAt(start, end);
    if (isReadable(cue)) return;
    const isNamed = cue?.kind === 'phone' && cue.direct;
    if (!isNamed && matchAt(text, start, IN_A_CODE)) return;
    if (matchAt(text, end, CODE_GOES_ON) && !matchAt(text, end, EXTENSION) && cue?.kind !== 'phone') return;
    const isCounted = /^[1-9][\d\s]*$/.test(value) && matchAt(text, end, UNIT) !== null;
    if (isLocalNumber(value, cue, isCounted)) add(start, end);
  });
  return phones;
}
