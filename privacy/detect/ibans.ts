import type { Finding } from '../finding.ts';
import { passesIbanCheck } from './checksums.ts';
import { type CueReader, isReadable } from './cues.ts';
import { eachMatch } from './matches.ts';

const CANDIDATE = /\b[a-z]{2}\d\d(?:[a-z\d]{11,30}|(?:[ \u00a0-][a-z\d]{4}){2,7}(?:[ \u00a0-][a-z\d]{1,3})?)\b/gi;
const SEPARATORS = /[ \u00a0-]/g;
const WORDS_AT_THE_END = /(?:[ \u00a0-][a-z]+)+$/i;
const PRINTED = /^[A-Z]{2}\d\d [A-Z\d]{4}(?: \d{4}){2}/;
const SHORTEST = 15;

/** The pattern may take short words after an IBAN for more groups, so the checksum decides where the IBAN ends. */
function checkedPart(candidate: string): string | undefined {
  for (let length = candidate.length; length >= SHORTEST; length--) {
    if (/\w/.test(candidate[length] ?? '')) continue;
    const iban = candidate.slice(0, length).replace(SEPARATORS, '');
    if (iban.length >= SHORTEST && passesIbanCheck(iban)) return candidate.slice(0, length);
  }
}

export function findIbans(text: string, cueAt: CueReader): Finding[] {
  const ibans: Finding[] = [];
  eachMatch(text, CANDIDATE, ({ 0: candidate, index: start }, end) => {
    const cue = cueAt(start, end);
    const isHash = /^[a-f\d]{32}$/.test(candidate);
    const mistyped = cue?.kind === 'iban' || (PRINTED.test(candidate) && !isReadable(cue));
    const iban = isHash ? undefined : (checkedPart(candidate) ?? (mistyped && candidate.replace(WORDS_AT_THE_END, '')));
    if (iban && iban.length >= SHORTEST) ibans.push({ start, end: start + iban.length, kind: 'IBAN' });
  });
  return ibans;
}
