// A script works on real values. What it makes of private ones is private too.
import { type JSONPath, visit } from 'jsonc-parser';
import type { Finding } from '../../privacy/finding.ts';
import type { Place, PrivateValue } from '../../privacy/schema.ts';
import type { Flow } from './flow.ts';

/** The result of one of the script's calls, with the private values that are known in it. */
export interface Source {
  text: string;
  found: Finding[];
}

interface Leaf {
  key: string;
  value: string;
  isNumber: boolean;
  start: number;
  end: number;
}

/** The values of JSON text, and its keys if `withKeys`. A string's range is that of its content. */
function leavesOf(text: string, withKeys = false): Leaf[] {
  const leaves: Leaf[] = [];
  const keyOf = (path: JSONPath) => path.findLast((step) => typeof step === 'string') ?? '';
  if (!/^\s*[[{]/.test(text)) return [{ key: '', value: text, isNumber: false, start: 0, end: text.length }];
  visit(text, {
    onObjectProperty(value, offset, length) {
      if (withKeys) leaves.push({ key: '', value, isNumber: false, start: offset + 1, end: offset + length - 1 });
    },
    onLiteralValue(given, offset, length, _line, _column, pathOf) {
      if (given === null) return;
      const quote = typeof given === 'string' ? 1 : 0;
      const [start, end] = [offset + quote, offset + length - quote];
      leaves.push({ key: keyOf(pathOf()), value: String(given), isNumber: typeof given === 'number', start, end });
    },
  });
  return leaves;
}

/** An escape of JSON, which is part of no word, or a word. */
const WORD = /\\u[\da-f]{4}|\\.|([\p{L}\p{M}\p{N}]+(?:[.,]\d+)*)/giu;
const wordsIn = (text: string) =>
  [...text.matchAll(WORD)].flatMap(({ 1: word, index }) =>
    word ? { word: word.toLowerCase(), index, length: word.length } : [],
  );

/** By name, the fields that are private as a whole, each with its kind. One finding makes its field so in every record. */
function privateFieldsIn(sources: Source[]): Map<string, string> {
  const fields = new Map<string, string>();
  for (const { text, found } of sources.filter((each) => each.found.length > 0)) {
    const byStart = new Map(found.map((finding) => [finding.start, finding]));
    for (const { key, start, end } of leavesOf(text)) {
      const finding = byStart.get(start);
      if (finding?.end === end && !fields.has(key)) fields.set(key, finding.kind);
    }
  }
  return fields;
}

/**
 * The private parts of `output`, which is JSON. If the script takes a private field into it, that is everything which
 * neither its code nor the public fields account for: a sum of salaries, or the half of a name.
 */
export function privateIn(output: string, code: string, flow: Flow, sources: Source[]) {
  const fields = privateFieldsIn(sources);
  const derivedKind = [...flow.fields, ''].map((name) => fields.get(name)).find(Boolean);
  const leaves = leavesOf(output, true);
  const wanted = new Set(leaves.map(({ value }) => value));
  const words = new Set(leaves.flatMap(({ value }) => wordsIn(value).map(({ word }) => word)));
  const kinds = new Map<string, string>();
  const pairs = new Set<string>();
  const publicWords = new Set(wordsIn(code).map(({ word }) => word));
  const publicNumbers = new Set<string>();
  const values: PrivateValue[] = [];

  for (const { text, found } of fields.size > 0 || sources.some((each) => each.found.length > 0) ? sources : []) {
    for (const { kind, start, end } of found) {
      const value = text.slice(start, end);
      if (wordsIn(value).every(({ word }) => words.has(word))) values.push({ kind, value });
    }
    for (const { key, value } of leavesOf(text)) {
      const kind = fields.get(key);
      if (wanted.has(value)) pairs.add(`${key}:${value}`);
      if (kind && wanted.has(value)) kinds.set(value, kind);
      if (kind || !derivedKind) continue;
      if (wanted.has(value) && (key === '' || flow.fields.has(key))) publicNumbers.add(value);
      for (const { word } of wordsIn(`${key} ${value}`)) if (words.has(word)) publicWords.add(word);
    }
  }

  const places = leaves.flatMap(({ key, value, isNumber, start, end }): Place[] => {
    if (pairs.has(`${key}:${value}`)) return fields.has(key) ? [{ kind: fields.get(key) ?? '', start, end }] : [];
    const kind = derivedKind || flow.readsAnyField ? kinds.get(value) : undefined;
    if (kind) return [{ kind, start, end }];
    if (!derivedKind || /^(true|false)$/.test(value)) return [];
    if (isNumber) return publicNumbers.has(value) ? [] : [{ kind: derivedKind, start, end }];
    return wordsIn(output.slice(start, end))
      .filter(({ word }) => !publicWords.has(word))
      .map(({ index, length }) => ({ kind: derivedKind, start: start + index, end: start + index + length }));
  });
  return { places, values: [...new Map(values.map((each) => [each.value, each])).values()] };
}
