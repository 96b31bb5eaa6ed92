import type { Finding } from './finding.ts';

/** The matches of a global pattern that `accept` takes. `matchAll` would copy the pattern on every call. */
export function findMatches(
  text: string,
  pattern: RegExp,
  kind: string,
  accept: (value: string, start: number, end: number) => boolean,
): Finding[] {
  const findings: Finding[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const end = pattern.lastIndex;
    if (accept(match[0], match.index, end)) findings.push({ start: match.index, end, kind });
  }
  return findings;
}

export const digitsOf = (value: string) => value.replace(/\D/g, '');
