// From what was found in new passages to the spans and placeholders that hide it.

import { ALTERED, type Dictionary, kindOf, LOOKALIKE, mayHoldPlaceholder, PLACEHOLDER } from './dictionary.ts';
import type { Finding } from './finding.ts';
import { followsEscape, isDistinctive, keyOf, Matcher, type Token, tokensOf } from './matcher.ts';
import { Naming } from './naming.ts';
import { ownWordsIn } from './own-words.ts';
import { PERSON, People } from './people.ts';
import type { Masking, PrivateValue } from './schema.ts';
import { type Segment, stringTracker, unescapeJson } from './segments.ts';

/** With a `placeholder`, the range is a piece of that placeholder's value, and is replaced by it. */
export type Range = Finding & { placeholder?: string };

/** One segment of a passage, with what the detectors found in it. */
export interface Scan {
  segment: Segment;
  fromModel: boolean;
  found: Finding[];
  /** Further values to mask everywhere, such as a full name that a record gives in two fields. */
  implied: PrivateValue[];
  /** Whether a known name is only an everyday word at a place. */
  isEverydayUse(place: Finding): boolean;
  pieces?: Range[];
  /** Kept only for a text that many sessions share. */
  tokens?: Token[];
}

type Finder = Pick<Matcher, 'find' | 'isEmpty'>;
const hasAny = ({ isEmpty }: Finder) => !isEmpty;

/** `scans` has one item for each passage. What is found in any of them is masked in all. */
export function maskingOf(dictionary: Dictionary, scans: Scan[][], terms: Matcher[]): Masking {
  const people = new People(dictionary.people);
  const naming = new Naming(dictionary, people);
  const fresh = new Matcher();
  const detected = new Map<string, PrivateValue>();
  for (const { segment, found, implied } of scans.flat()) {
    const values = found.map(({ kind, start, end }) => ({ kind, value: segment.plain.slice(start, end) }));
    for (const each of [...values, ...implied]) {
      if (detected.has(each.value)) continue;
      const key = keyOf(each.value);
      if (!isDistinctive(key) || dictionary.groups.has(key)) continue;
      detected.set(each.value, each);
      fresh.add(each.value, each.kind);
      if (each.kind === PERSON) people.add(each.value);
    }
  }

  const known = { listed: terms.filter(hasAny), learnt: [dictionary.matcher, fresh, people].filter(hasAny) };
  const ranges = scans.map((passage) => passage.map((scan) => rangesOf(scan, known, naming)));
  const spans: NonNullable<Masking['spans']> = [];
  for (const [index, passage] of scans.entries()) {
    for (const [place, { segment }] of passage.entries()) {
      for (const [start, end, text] of replacements(segment, ranges[index]?.[place] ?? [], naming)) {
        spans.push([index, start + segment.shift, end + segment.shift, text]);
      }
    }
  }
  for (const { value, placeholder } of naming.entries) {
    // A name that was masked under another kind stays in `watched`, or the dictionary would not know it as a person's.
    if (detected.get(value)?.kind !== PERSON || kindOf(placeholder) === PERSON) detected.delete(value);
  }
  const all = { entries: naming.entries, literals: [...naming.literals], watched: [...detected.values()], spans };
  return Object.fromEntries(Object.entries(all).filter(([, items]) => items.length > 0));
}

/** All that must be hidden in a segment, by offsets in its source. Of two equal ranges, the first gives the kind. */
function rangesOf(scan: Scan, { listed, learnt }: Record<'listed' | 'learnt', Finder[]>, naming: Naming): Range[] {
  const { plain, source, toSource, marked, escaped } = scan.segment;
  const tokens = scan.tokens ?? (listed.length + learnt.length > 0 ? tokensOf(plain) : []);
  const find = (finders: Finder[]) => finders.flatMap((finder) => finder.find(plain, tokens));
  const known = find(listed).concat(find(learnt).filter((each) => each.kind !== PERSON || !scan.isEverydayUse(each)));
  let found = [...known, ...scan.found, ...(scan.pieces ?? [])].map((finding) =>
    widened(plain, finding, /[A-Za-z0-9]/),
  );
  const own = found.length > 0 ? ownWordsIn(plain) : [];
  if (own.length > 0) {
    const ofOwn = coverOf(plain, own);
    found = found.filter((finding) => ofOwn(finding).includes(0));
  }

  if (mayHoldPlaceholder(plain)) {
    const lookalikes = [...plain.matchAll(PLACEHOLDER), ...plain.matchAll(ALTERED)].map(({ 0: token, index }) => ({
      kind: LOOKALIKE,
      start: index,
      end: index + token.length,
    }));
    if (scan.fromModel) {
      const ofPlaceholders = coverOf(plain, lookalikes);
      found = found.filter((finding) => !ofPlaceholders(finding).includes(1));
    } else {
      // A lookalike that is partly masked is masked whole, as its remainder could read as another placeholder.
      const ofFound = coverOf(plain, found);
      const hidden = lookalikes.filter(
        (each) => ofFound(each).includes(1) || !naming.keepsLiteral(plain.slice(each.start, each.end)),
      );
      found = [...found, ...hidden.map((finding) => widened(plain, finding, /[A-Z0-9]/))];
    }
  }
  const inSource = found.map((each) => ({ ...each, start: toSource(each.start), end: toSource(each.end) }));
  // Where an escape is only text, the digits that it ends in must not run into a placeholder.
  return [...marked, ...(escaped ? inSource : inSource.map((finding) => widened(source, finding, /[A-Z0-9]/)))];
}

/** Gives, for each character of a range, 1 if one of `ranges` has it. */
function coverOf(text: string, ranges: Omit<Finding, 'kind'>[]): (range: Finding) => Uint8Array {
  const covered = new Uint8Array(text.length);
  for (const { start, end } of ranges) covered.fill(1, start, end);
  return ({ start, end }) => covered.subarray(start, end);
}

/** Widens a range over the characters that touch it, which could not be told apart from its placeholder. */
function widened(text: string, { start, end, kind, placeholder }: Range, touching: RegExp): Range {
  while (touching.test(text.charAt(start - 1)) && !followsEscape(text, start)) start--;
  while (touching.test(text.charAt(end))) end++;
  return { kind, start, end, placeholder };
}

/** Ranges that overlap or touch become one, of the kind of the longest. */
function merged(ranges: Range[]): Range[] {
  const all: (Range & { longest: number })[] = [];
  for (const range of ranges.toSorted((one, other) => one.start - other.start)) {
    const last = all.at(-1);
    const length = range.end - range.start;
    if (!last || range.start > last.end) all.push({ ...range, longest: length });
    else {
      last.end = Math.max(last.end, range.end);
      if (length > last.longest)
        Object.assign(last, { kind: range.kind, placeholder: range.placeholder, longest: length });
    }
  }
  return all;
}

const JSON_LITERAL = /^(-?\d+(\.\d+)?([eE][+-]?\d+)?|true|false)$/;

function replacements(segment: Segment, ranges: Range[], naming: Naming): [number, number, string][] {
  const { source, escaped } = segment;
  const isInString = stringTracker(source);
  const visible = ranges.filter(({ start, end }) => end > segment.start && start < segment.end);
  const literals = new Set<number>();
  const whole = merged(visible).map((range) => {
    const literal = widened(source, range, /[\w.+-]/);
    const isLiteral =
      escaped && JSON_LITERAL.test(source.slice(literal.start, literal.end)) && !isInString(range.start);
    if (isLiteral) literals.add(literal.start);
    return isLiteral ? literal : range;
  });
  return merged(whole).map((range) => {
    const [start, end] = [Math.max(range.start, segment.start), Math.min(range.end, segment.end)];
    const raw = source.slice(start, end);
    const typed = literals.has(start);
    const placeholder = range.placeholder ?? naming.nameOf(range.kind, escaped ? unescapeJson(raw) : raw, typed);
    // In quotes, so that JSON stays JSON.
    return [start, end, typed ? `"${placeholder}"` : placeholder];
  });
}
