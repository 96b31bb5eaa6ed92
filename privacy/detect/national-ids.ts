import type { Finding } from '../finding.ts';
import { passesDniCheck, passesLuhn, passesMod11Check } from './checksums.ts';
import { type CueReader, isReadable } from './cues.ts';
import { digitsOf, eachMatch, matchAt } from './matches.ts';

const luhn = (id: string) => passesLuhn(digitsOf(id).slice(-10));

/** Numbers that need no cue, because of their shape or their checksum. */
const FORMATS: Record<string, [shape: RegExp, check?: (id: string) => boolean]> = {
  'US SSN and ITIN': [/\d{3}(?:-\d\d-| \d\d )\d{4}/],
  'UK National Insurance number': [/[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]/],
  'Canadian SIN': [/\d{3}-\d{3}-\d{3}/, luhn],
  'Spanish DNI and NIE': [/(?:\d|[XYZ]-?)\d{7}-?[A-Z]/, passesDniCheck],
  'Italian codice fiscale': [/[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]/],
  'French NIR': [/[12] \d\d [01]\d \d[\dAB] \d{3} \d{3}(?: \d\d)?/],
  'Swiss AHV number': [/756\.\d{4}\.\d{4}\.\d\d/],
  'Swedish personnummer': [/(?:19|20)?\d\d[01]\d[0-3]\d[-+]\d{4}/, luhn],
  'Brazilian CPF': [/\d{3}\.\d{3}\.\d{3}-\d\d/],
  'Mexican CURP': [/[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d/],
  'Indian PAN': [/[A-Z]{3}P[A-Z]\d{4}[A-Z]/],
  'Singaporean NRIC': [/[STFGM]\d{7}[A-Z]/],
  'Chinese resident ID': [/[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]/, passesMod11Check],
  'South Korean RRN': [/\d\d[01]\d[0-3]\d-[1-4]\d{6}/],
};
const KNOWN = new RegExp(
  String.raw`(?<!\w-)(?:${Object.values(FORMATS)
    .map(([shape]) => `(${shape.source})`)
    .join('|')})\b(?![.-]\d)`,
  'y',
);
const CHECKS = Object.values(FORMATS).map(([, check]) => check);
/** The start of a word with digits in it. Every format above begins so, but for a spaced NINO or NIR. */
const CANDIDATE = /\b(?:[A-Za-z]{1,7}-?|[A-Z]{2} |[12] )?\d\w?[\w .-]\w[\w .-]{2}/g;
const ISO_TIME = /\d{4}-\d\d-\d\d(?:T[\d:.]{5,20})?(?!\d)/y;
const ANY_ID = /[a-z\d]{1,20}(?:[.-][a-z\d]{1,12}| \d{2,9}\b){0,5}\b/iy;
const DATE_OR_AMOUNT = /^(?:\d\d?[.-]\d\d?[.-]\d{4}$|\d+\.\d\d?$|\d{4}-\d{4}$)/;

export function findNationalIds(text: string, cueAt: CueReader): Finding[] {
  const ids: Finding[] = [];
  eachMatch(text, CANDIDATE, ({ index: start }) => {
    if (matchAt(text, start, ISO_TIME)) {
      CANDIDATE.lastIndex = ISO_TIME.lastIndex;
      return;
    }
    const known = matchAt(text, start, KNOWN);
    const check = known && CHECKS[known.findIndex((group, place) => place > 0 && group) - 1];
    const isKnown = known !== null && (check?.(known[0]) ?? true);
    const prefix = /^[A-Z]{2} /.test(text.slice(start, start + 3)) && !isKnown ? 3 : 0;
    const id = (isKnown ? known : matchAt(text, start + prefix, ANY_ID))?.[0] ?? '';
    const end = start + prefix + id.length;
    CANDIDATE.lastIndex = start + 1;
    if (id.length < 6) return;
    const cue = cueAt(start + prefix, end);
    const isCued = cue?.kind === 'national' && digitsOf(id).length >= (cue.direct ? 4 : 6) && !DATE_OR_AMOUNT.test(id);
    if (!(isKnown ? !isReadable(cue) : isCued)) return;
    ids.push({ start: start + prefix, end, kind: 'IDNUMBER' });
    CANDIDATE.lastIndex = end;
  });
  return ids;
}
