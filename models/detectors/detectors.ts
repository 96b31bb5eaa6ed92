import { fieldsOf } from '../../privacy/detect/fields.ts';
import { kindOf } from '../../privacy/dictionary.ts';
import type { Finding } from '../../privacy/finding.ts';
import type { Range, Scan } from '../../privacy/masking.ts';
import { type Matcher, tokensOf } from '../../privacy/matcher.ts';
import { isEverydayUse } from '../../privacy/names/everyday.ts';
import { findNames, isOrdinaryWord } from '../../privacy/names/index.ts';
import { proseOf } from '../../privacy/names/language.ts';
import { findNamesInRecords } from '../../privacy/names/records.ts';
import { findParticulars } from '../../privacy/particulars.ts';
import { apartFrom, findPatterns } from '../../privacy/patterns.ts';
import { PERSON } from '../../privacy/people.ts';
import { plainOf } from '../../privacy/plain.ts';
import type { Entry } from '../../privacy/schema.ts';
import type { Passage } from '../../privacy/segments.ts';
import { type Segment, segmentsOf } from '../../privacy/segments.ts';
import type { Terms } from '../../privacy/terms.ts';
import { loadNer } from './ner.ts';

/** How names in free text are found: not at all, by the light detector, or by a NER model as well. */
export type NameDetection = 'off' | 'light' | { ner: string };

/** The detectors of one tenant. `scan` rejects rather than let any text through unsearched. */
export interface Detectors {
  scan(passages: Passage[]): Promise<{ scans: Scan[][]; terms: Matcher[] }>;
}

type Finder = (text: string) => Promise<Finding[]>;
const nerModels = new Map<string, Promise<Finder>>();

/** Loads once in a process, and again after a failure. */
export function nerModel(name: string): Promise<Finder> {
  const loading = nerModels.get(name) ?? loadNer(name);
  nerModels.set(name, loading);
  loading.catch(() => nerModels.delete(name));
  return loading;
}

/** Where a text has a single word or figure of one of the values. An ordinary word counts only between quotes. */
function piecesIn(text: string, entries: Entry[]): Range[] {
  const placeholders = new Map(
    entries.flatMap(({ value, placeholder }) => tokensOf(value).map(({ key }) => [key, placeholder])),
  );
  return tokensOf(text).flatMap(({ key, start, end }) => {
    const placeholder = placeholders.get(key);
    const tells =
      placeholder && (/\d/.test(key) || !isOrdinaryWord(key) || text[start - 1] === '"' || text[end] === '"');
    return tells ? { kind: kindOf(placeholder), placeholder, start, end } : [];
  });
}

/** Kinds that the detectors look for unless a tenant's models must read them. */
export const READABLE_KINDS = ['ADDRESS', 'POSTCODE', 'BIRTHDATE'] as const;

export function createDetectors(
  tenant: string,
  names: NameDetection,
  lists: Terms[],
  readable: readonly string[] = [],
): Detectors {
  // The passages of a prompt are the same objects in every session.
  const known = new WeakMap<Passage, Scan[]>();

  async function scanSegment(
    segment: Segment,
    { fromModel = false, answers }: Passage,
    question?: string,
  ): Promise<Scan> {
    const { plain: text, toSource } = plainOf(segment.plain);
    const fields = fromModel ? [] : fieldsOf(text);
    // A name or an address that a masked model wrote by itself cannot be the tenant's data.
    const particulars = fromModel ? [] : findParticulars(text, fields, new Date().getFullYear(), question);
    const seeksNames = !fromModel && names !== 'off';
    const { names: keyed, fullNames } = findNamesInRecords(text, seeksNames ? fields : []);
    const tagged = seeksNames && typeof names === 'object' ? await (await nerModel(names.ner))(text) : undefined;
    const people = apartFrom(particulars, seeksNames ? findNames(text, tagged).concat(keyed) : []);
    const found = [...particulars.filter(({ kind }) => !readable.includes(kind)), ...findPatterns(text), ...people];
    const prose = proseOf(segment.plain);
    return {
      segment,
      fromModel,
      found: found.map(({ kind, start, end }) => ({ kind, start: toSource(start), end: toSource(end) })),
      implied: fullNames.map((value) => ({ kind: PERSON, value })),
      isEverydayUse: ({ start, end }) => isEverydayUse(prose, start, end),
      pieces: answers && piecesIn(segment.plain, answers),
    };
  }

  return {
    async scan(passages) {
      const terms = (await Promise.all(lists.map((load) => load(tenant)))).flat();
      const scans: Scan[][] = [];
      for (const [index, passage] of passages.entries()) {
        const previous = passages[index - 1];
        const question = previous?.fromModel && !previous.escaped && !passage.escaped ? previous.text : undefined;
        const before = known.get(passage);
        for (const scan of before ?? []) scan.tokens ??= tokensOf(scan.segment.plain);
        const scanned =
          before ?? (await Promise.all(segmentsOf(passage).map((segment) => scanSegment(segment, passage, question))));
        known.set(passage, scanned);
        scans.push(scanned);
      }
      return { scans, terms };
    },
  };
}
