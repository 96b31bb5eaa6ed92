// A passage as detectors read it: with its escapes decoded and, if it is a page, with a margin of what surrounds it.

import type { Finding } from './finding.ts';
import type { Entry } from './schema.ts';

export interface Segment {
  /** What to search. */
  plain: string;
  /** The text that `plain` was cut and decoded from. */
  source: string;
  /** From an offset in `plain` to one in `source`. */
  toSource(offset: number): number;
  /** The range of `source` that the passage shows, and what to add to get an offset in the passage. */
  start: number;
  end: number;
  shift: number;
  escaped: boolean;
  marked: Finding[];
}

/** A value that the edge of a page cuts in two must still be recognised. */
const MARGIN = 400;

const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
/** Plain text may quote JSON, but the `\t` of `DOMAIN\tom` is no tab. */
const LIKELY_ESCAPE = /\\(?:u[\da-fA-F]{4}|[nrt](?=[A-Z\d\\+(]))/g;
/** A quoted text may itself be JSON, as a document's fields are, with a line that starts with a number. */
const ESCAPE_OR_NESTED = new RegExp(String.raw`\\\\n(?=[+(]|\d+[ .-]\d)|${ESCAPE.source}`, 'g');

const decodeOne = (sequence: string): string => JSON.parse(`"${sequence.replace(/^\\(?=\\n)/, '')}"`);
export const unescapeJson = (text: string) => text.replace(ESCAPE, decodeOne);

export function segmentOf(source: string, range: Omit<Segment, 'plain' | 'source' | 'toSource'>, margin = 0): Segment {
  const from = Math.max(range.start - margin, 0);
  const raw = source.slice(from, range.end + margin);
  if (!raw.includes('\\')) return { ...range, source, plain: raw, toSource: (offset) => from + offset };

  const pattern = range.escaped ? ESCAPE_OR_NESTED : LIKELY_ESCAPE;
  const offsets: number[] = [];
  let at = 0;
  for (const { 0: sequence, index } of raw.matchAll(pattern)) {
    while (at <= index) offsets.push(at++);
    at = index + sequence.length;
  }
  while (at <= raw.length) offsets.push(at++);
  const toSource = (offset: number) => from + (offsets[offset] ?? raw.length);
  return { ...range, source, plain: raw.replace(pattern, decodeOne), toSource };
}

export function segmentsOf({ text, escaped, page }: Passage): Segment[] {
  const part = (start: number, end: number) => segmentOf(text, { start, end, shift: 0, escaped, marked: [] });
  if (!page) return [part(0, text.length)];
  const { source, start, end, at, marked } = page;
  const after = at + end - start;
  const isOnlyLabel = /^\[e\d+\] $/.test(text.slice(0, at));
  return [
    ...(isOnlyLabel ? [] : [part(0, at)]),
    segmentOf(source, { start, end, shift: at - start, escaped, marked }, MARGIN),
    ...(after < text.length ? [part(after, text.length)] : []),
  ];
}

/** Says whether an offset of JSON text is inside a string. Ask in rising order. */
export function stringTracker(json: string): (offset: number) => boolean {
  const quote = /\\.|"/g;
  let next = quote.exec(json);
  let inside = false;
  return (offset) => {
    for (; next && next.index < offset; next = quote.exec(json)) if (next[0] === '"') inside = !inside;
    return inside;
  };
}

export interface Passage {
  text: string;
  /** Whether it is JSON, or quotes its values as JSON does. */
  escaped: boolean;
  /** A masked model wrote it, so its placeholders are real ones. */
  fromModel?: boolean;
  /** It answers a reply that had these placeholders, and may quote their values in pieces. */
  answers?: Entry[];
  /** Set if `text` shows, from `at`, the range of a longer `source`. `marked` has offsets in that source. */
  page?: { source: string; start: number; end: number; at: number; marked: Finding[] };
}
