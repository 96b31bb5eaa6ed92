// Values that need no detector: those that a tool marks, and those on a tenant's list.

import { createDetectors } from '../../models/detectors/detectors.ts';
import { Dictionary } from '../../privacy/dictionary.ts';
import { markedIn } from '../../privacy/marks.ts';
import { createTerms } from '../../privacy/terms.ts';
import type { Row } from '../report.ts';
import type { Label, Sentence } from './data.ts';
import { hiddenIn, prose } from './masker.ts';
import { isHidden, shareRow } from './score.ts';

const FOR_EVER_MS = 2 ** 31 - 1;
/** Bridle masks a marked value this short in its field, and not wherever else it stands. */
const TOO_SHORT_TO_FOLLOW = /^(?:.|\d\d)$/;

export const detectorsListing = (terms: string[], names: 'light' | 'off') =>
  createDetectors('bench', names, [createTerms({ TERM: terms }, FOR_EVER_MS)]);

/** A letter whose capital is longer, such as ß, stays, so that offsets hold. */
const inCapitals = (text: string) =>
  text.replace(/\p{Ll}/gu, (letter) => (letter.toUpperCase().length === letter.length ? letter.toUpperCase() : letter));

export async function knownRows(sentences: Sentence[]): Promise<Row[]> {
  const values = sentences.flatMap(({ labels }) => labels.map(({ value }) => value));
  const listing = detectorsListing(values, 'off');
  const plain = createDetectors('bench', 'off', []);
  const [inField, recurring, listed]: [boolean[], boolean[], boolean[]] = [[], [], []];

  for (const { text, labels } of sentences) {
    const session = new Dictionary();
    const source = JSON.stringify({ rows: labels.map(({ value }) => ({ value })) });
    const page = {
      source,
      start: 0,
      end: source.length,
      at: 0,
      marked: markedIn(source, [{ field: 'value', kind: 'FIELD' }]),
    };
    const hiddenFields = await hiddenIn({ text: source, escaped: true, page }, plain, session);
    for (const { 1: value = '', index } of source.matchAll(/"value":"((?:[^"\\]|\\.)*)"/g)) {
      const start = index + '"value":"'.length;
      inField.push(isHidden({ places: [{ start, end: start + value.length }] }, source, hiddenFields));
    }

    const followed = labels.filter(({ value }: Label) => !TOO_SHORT_TO_FOLLOW.test(value));
    for (const spelling of [text, inCapitals(text)]) {
      const byMarks = await hiddenIn(prose(spelling), plain, session);
      recurring.push(...followed.map((label) => isHidden(label, spelling, byMarks)));
      const byList = await hiddenIn(prose(spelling), listing);
      listed.push(...labels.map((label) => isHidden(label, spelling, byList)));
    }
  }
  return [
    shareRow('Marked values, in their field', inField, 100),
    shareRow('Marked values, in a later message', recurring, 100),
    shareRow('Listed values', listed, 100),
  ];
}
