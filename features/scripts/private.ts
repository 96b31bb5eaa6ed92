// A script works on real values. What it makes of private ones is private too.
import { type JSONPath, visit } from 'jsonc-parser';
import type { Finding } from '../../privacy/finding.ts';
import type { Place, PrivateValue } from '../../privacy/schema.ts';
import type { Flow, Flows } from './flow.ts';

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

const isFigure = (word: string) => /^[\d.,]+$/.test(word);

/**
 * By name, the fields that are private as a whole, each with its kind, and those of them that hold figures. One finding
 * makes its field so in every record.
 */
function privateFieldsIn(sources: Source[]) {
  const fields = new Map<string, string>();
  const withFigures = new Map<string, string>();
  for (const { text, found } of sources.filter((each) => each.found.length > 0)) {
    const byStart = new Map(found.toReversed().map((finding) => [finding.start, finding]));
    for (const { key, value, start, end } of leavesOf(text)) {
      const finding = byStart.get(start);
      if (finding?.end !== end) continue;
      if (!fields.has(key)) fields.set(key, finding.kind);
      if (/\d/.test(value) && !value.includes('@')) withFigures.set(key, finding.kind);
    }
  }
  return { fields, withFigures };
}

const kindAmong = (read: Set<string>, kinds: Map<string, string>) =>
  [...read, ''].map((name) => kinds.get(name)).find(Boolean);

/** A script that reads fields without naming them, and names no public number, may have computed from a private one. */
function unnamedFigureKind(flow: Flow, withFigures: Map<string, string>, sources: Source[]): string | undefined {
  if (!flow.readsAnyField || withFigures.size === 0) return undefined;
  let kind: string | undefined;
  for (const { text } of sources)
    for (const { key } of leavesOf(text).filter(({ value }) => /^-?\d+(\.\d+)?$/.test(value))) {
      if (flow.fields.has(key)) return undefined;
      kind ??= withFigures.get(key);
    }
  return kind;
}

/** What the script made of private fields and gave to tools, which may repeat it in a result or an error. */
export function privateArgumentsIn(
  calls: { tool: string; args: object }[],
  intoTools: Flows['intoTools'],
  code: string,
  sources: (Source & { tool: string })[],
): PrivateValue[] {
  const { fields, withFigures } = privateFieldsIn(sources);
  const routes = intoTools.filter((each) => [...each.fields].some((name) => fields.has(name)));
  if (routes.length === 0) return [];
  const given = new Map<string, string>();
  for (const { tool, args } of calls)
    for (const route of routes.filter(({ name }) => name === tool))
      for (const { value } of leavesOf(JSON.stringify(route.key ? [Reflect.get(args, route.key)] : args))) {
        const kind = kindAmong(route.fields, isFigure(value.replace('-', '')) ? withFigures : fields);
        if (kind && !/^(true|false|)$/.test(value) && !code.includes(value)) given.set(value, kind);
      }
  for (const { text } of sources.filter(({ tool }) => !routes.some(({ name }) => name === tool)))
    for (const { key, value } of leavesOf(text)) if (!fields.has(key)) given.delete(value);
  return [...given].map(([value, kind]) => ({ kind, value }));
}

/** Finds those values again in a result. */
export function finderOf(values: PrivateValue[]): (text: string) => Finding[] {
  const kinds = new Map(values.map(({ value, kind }) => [value, kind]));
  return (text) =>
    (kinds.size > 0 ? leavesOf(text) : []).flatMap(({ value, start, end }) => {
      const kind = kinds.get(value);
      return kind ? { kind, start, end } : [];
    });
}

/** Those of `words` that the results have only as a part of a private value, such as what stands before an `@`. */
function fragmentsIn(sources: Source[], words: Set<string>, isKnown: (value: string) => boolean) {
  const kinds = new Map<string, string>();
  const others = new Set<string>();
  for (const { text, found } of sources.filter((each) => each.found.length > 0))
    for (const { word, index } of wordsIn(text).filter(({ word }) => words.has(word))) {
      const finding = found.find(({ start, end }) => start <= index && index < end);
      if (!finding || isKnown(text.slice(finding.start, finding.end))) others.add(word);
      else if (!isFigure(word) || word.length > 3) kinds.set(word, finding.kind);
    }
  for (const word of others) kinds.delete(word);
  return kinds;
}

/**
 * The private parts of `output`, which is JSON. If the script takes a private field into it, that is everything which
 * neither its code nor the public fields account for: a sum of salaries, or the half of a name.
 */
export function privateIn(output: string, code: string, flow: Flow, sources: Source[]) {
  const { fields, withFigures } = privateFieldsIn(sources);
  const derivedKind = kindAmong(flow.fields, fields);
  // A total that stands beside a name is not made of that name.
  const figureKind = kindAmong(flow.fields, withFigures) ?? unnamedFigureKind(flow, withFigures, sources);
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

  const whole = new Set(values.map(({ value }) => value));
  const fragments = fragmentsIn(sources, words, (value) => whole.has(value));
  const places = leaves.flatMap(({ key, value, isNumber, start, end }): Place[] => {
    if (pairs.has(`${key}:${value}`)) return fields.has(key) ? [{ kind: fields.get(key) ?? '', start, end }] : [];
    const kind = derivedKind || flow.readsAnyField ? kinds.get(value) : undefined;
    if (kind) return [{ kind, start, end }];
    if (/^(true|false)$/.test(value)) return [];
    if (isNumber) return figureKind && !publicNumbers.has(value) ? [{ kind: figureKind, start, end }] : [];
    return wordsIn(output.slice(start, end)).flatMap(({ word, index, length }) => {
      const kind = (isFigure(word) ? figureKind : derivedKind) ?? fragments.get(word);
      return kind && !publicWords.has(word) ? { kind, start: start + index, end: start + index + length } : [];
    });
  });
  return { places, values: [...new Map(values.map((each) => [each.value, each])).values()] };
}
