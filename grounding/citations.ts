import { endsSentence } from './sentence-ends.ts';

/** `[e1]`, and what models also write: `[e1, e2]`, `[e1-e3]`, `[E1]`, `[source: e1]`, `【e1】`. */
export const CITATION = /[[【] ?(?:[Ss]ources?: ?)?[eE]\d{1,9}(?: ?[,;–-] ?[eE]\d{1,9})* ?[\]】]/g;
const MAX_RANGE = 50;

/** Of Chinese, Japanese, Indic, Arabic, Armenian, Ethiopic, Burmese and Khmer text. They need no space after them. */
const OTHER_MARKS = '[。｡！？।॥؟۔։።။។]';

/** A sentence ends at a line break, or at its closing mark and any citations that follow that. */
const SENTENCE_END = new RegExp(
  `\\n|(?:${OTHER_MARKS}(?![」』）”]|${OTHER_MARKS})|[.!?](?=\\s|$|[[【]))(?: ?${CITATION.source})*`,
  'g',
);

export function labelsIn(text: string): string[] {
  return [...new Set(text.match(CITATION)?.flatMap((citation) => labelsOf(citation)))];
}

function labelsOf(citation: string): string[] {
  return [...citation.matchAll(/e(\d+)(?: ?[–-] ?e(\d+))?/gi)].flatMap(([, first, last = first]) => {
    const length = Number(last) - Number(first) + 1;
    if (length < 2 || length > MAX_RANGE) return [`e${first}`, `e${last}`];
    return Array.from({ length }, (_, index) => `e${Number(first) + index}`);
  });
}

export function sentencesOf(text: string): string[] {
  const ends = [...text.matchAll(SENTENCE_END)]
    .filter(({ 0: end, index }) => end !== '.' || endsSentence(text, index))
    .map(({ 0: end, index }) => index + end.length);
  return [...ends, text.length].map((end, index) => text.slice(ends[index - 1] ?? 0, end).trim()).filter(Boolean);
}

export function withoutCitations(text: string): string {
  return text.replace(new RegExp(` ?${CITATION.source}`, 'g'), '');
}

export function rewriteCitations(text: string, rewrite: (labels: string[]) => string): string {
  return text.replace(CITATION, (citation) => rewrite(labelsIn(citation)));
}

/** Each sentence without its labels, and those labels. */
export function labelledSentences(text: string): Claim[] {
  return sentencesOf(text).map((sentence) => ({ text: withoutCitations(sentence), evidence: labelsIn(sentence) }));
}

/** A reply with the labels that the harness attributed to its sentences written in, as a model would have put them. */
export function withAttributions({ text, claims }: { text: string; claims: Claim[] }): string {
  const labels = new Map(claims.map((claim) => [claim.text, claim.evidence]));
  let end = 0;
  const pieces = sentencesOf(text).map((sentence) => {
    const start = end;
    end = text.indexOf(sentence, start) + sentence.length;
    // A label after a table's row, or in code, would break it.
    const found = labelsIn(sentence).length > 0 || /[|`]$/.test(sentence) ? undefined : labels.get(sentence);
    return text.slice(start, end) + (found ? ` [${found.join(', ')}]` : '');
  });
  return pieces.join('') + text.slice(end);
}

export interface Claim {
  text: string;
  evidence: string[];
}
