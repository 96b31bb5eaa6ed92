// From what was found in new passages to the spans and placeholders that hide it.
import { type Dictionary, LOOKALIKE, mayHoldPlaceholder, PLACEHOLDER, RECASED } from './dictionary.ts';
import type { Finding } from './finding.ts';
import { isDistinctive, keyOf, Matcher, type Token, tokensOf } from './matcher.ts';
import { Naming } from './naming.ts';
import type { Masking, PrivateValue } from './schema.ts';
import { type Segment, stringTracker, unescapeJson } from './segments.ts';

/** One segment of a passage, with what the detectors found in it. */
export interface Scan {
  segment: Segment;
  fromModel: boolean;
  found: Finding[];
  /** Values that are not to stand anywhere else either, although they were not found by themselves. */
  implied: PrivateValue[];
  tokens?: Token[];
}

/** `scans` has one item for each passage. What is found in any of them is masked in all. */
export function maskingOf(dictionary: Dictionary, scans: Scan[][], terms: Matcher[]): Masking {
  const naming = new Naming(dictionary);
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
    }
  }

  const matchers = [...terms, dictionary.matcher, fresh].filter(({ isEmpty }) => !isEmpty);
  const ranges = scans.map((passage) => passage.map((scan) => rangesOf(scan, matchers, naming)));
  const spans: NonNullable<Masking['spans']> = [];
  for (const [index, passage] of scans.entries()) {
    for (const [place, { segment }] of passage.entries()) {
      for (const [start, end, text] of replacements(segment, ranges[index]?.[place] ?? [], naming)) {
        spans.push([index, start + segment.shift, end + segment.shift, text]);
      }
    }
  }
  for (const { value } of naming.entries) detected.delete(value);
  const all = { entries: naming.entries, literals: [...naming.literals], watched: [...detected.values()], spans };
  return Object.fromEntries(Object.entries(all).filter(([, items]) => items.length > 0));
}

/** All that must be hidden in a segment, by offsets in its source. Of two equal ranges, the first gives the kind. */
function rangesOf(scan: Scan, matchers: Matcher[], naming: Naming): Finding[] {
  const { plain, source, toSource, marked, escaped } = scan.segment;
  if (matchers.length > 0) scan.tokens ??= tokensOf(plain);
  const known = matchers.flatMap((matcher) => matcher.find(plain, scan.tokens ?? []));
  let found = [...known, ...scan.found].map((finding) => widened(plain, finding, /[A-Za-z0-9]/));

  if (mayHoldPlaceholder(plain)) {
    const lookalikes = [...plain.matchAll(PLACEHOLDER), ...plain.matchAll(RECASED)].map(({ 0: token, index }) => ({
      kind: LOOKALIKE,
      start: index,
      end: index + token.length,
    }));
    if (scan.fromModel) {
      const touchesPlaceholder = overlapTest(plain, lookalikes);
      found = found.filter((finding) => !touchesPlaceholder(finding));
    } else {
      // What was left of one that is partly hidden could read as another.
      const isPartlyHidden = overlapTest(plain, found);
      const hidden = lookalikes.filter(
        (each) => isPartlyHidden(each) || !naming.keepsLiteral(plain.slice(each.start, each.end)),
      );
      found = [...found, ...hidden.map((finding) => widened(plain, finding, /[A-Z0-9]/))];
    }
  }
  const inSource = found.map(({ kind, start, end }) => ({ kind, start: toSource(start), end: toSource(end) }));
  // Where an escape is only text, the digits that it ends in must not run into a placeholder.
  return [...marked, ...(escaped ? inSource : inSource.map((finding) => widened(source, finding, /[A-Z0-9]/)))];
}

function overlapTest(text: string, ranges: Finding[]): (range: Finding) => boolean {
  const covered = new Uint8Array(text.length);
  for (const { start, end } of ranges) covered.fill(1, start, end);
  return ({ start, end }) => covered.subarray(start, end).includes(1);
}

/** A placeholder that touched a letter or a digit could not be told from it. */
function widened(text: string, { kind, start, end }: Finding, touching: RegExp): Finding {
  while (touching.test(text.charAt(start - 1))) start--;
  while (touching.test(text.charAt(end))) end++;
  return { kind, start, end };
}

/** Ranges that overlap or touch become one, of the kind of the longest. */
function merged(ranges: Finding[]): Finding[] {
  const all: (Finding & { longest: number })[] = [];
  for (const range of ranges.toSorted((one, other) => one.start - other.start)) {
    const last = all.at(-1);
    const length = range.end - range.start;
    if (!last || range.start > last.end) all.push({ ...range, longest: length });
    else {
      last.end = Math.max(last.end, range.end);
      if (length > last.longest) Object.assign(last, { kind: range.kind, longest: length });
    }
  }
  return all;
}

const JSON_LITERAL = /^(-?\d+(\.\d+)?([eE][+-]?\d+)?|true|false)$/;

function replacements(segment: Segment, ranges: Finding[], naming: Naming): [number, number, string][] {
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
  return merged(whole).map(({ kind, ...range }) => {
    const [start, end] = [Math.max(range.start, segment.start), Math.min(range.end, segment.end)];
    const raw = source.slice(start, end);
    const typed = literals.has(start);
    const placeholder = naming.nameOf(kind, escaped ? unescapeJson(raw) : raw, typed);
    // In quotes, so that JSON stays JSON.
    return [start, end, typed ? `"${placeholder}"` : placeholder];
  });
}
