// The start of each part, masked as it would be for a model provider.
import { splicer } from '../../core/prompt/masked-transcript.ts';
import type { Detectors } from '../../models/detectors/detectors.ts';
import type { Dictionary } from '../../privacy/dictionary.ts';
import { matcherOf } from '../../privacy/lasting-text.ts';
import { looksLikeJson } from '../../privacy/marks.ts';
import { maskingOf } from '../../privacy/masking.ts';
import { PERSON } from '../../privacy/people.ts';
import type { Passage } from '../../privacy/segments.ts';
import { clip, codePointBoundary } from '../../values/text.ts';
import { visible } from '../../values/visible.ts';
import type { Card, Part } from './card.ts';

export interface ShownPart extends Pick<Part, 'title' | 'text' | 'isBinding' | 'isEdit'> {
  isCut: boolean;
  isMasked: boolean;
}

/** As a page of the whole text, so that a value which the cut goes through is still found. */
function passageOf({ text: source, marked, maxChars }: Part): Passage {
  const end = codePointBoundary(source, Math.min(maxChars, source.length));
  return { text: source.slice(0, end), escaped: looksLikeJson(source), page: { source, start: 0, end, at: 0, marked } };
}

async function masked(passages: Passage[], { marks }: Card, { detectors, dictionary }: Masker): Promise<string[]> {
  const { scans, terms } = await detectors.scan(passages);
  // Each word of a person's name is masked too, which a list of values would not do.
  const names = marks.filter(({ kind }) => kind === PERSON);
  const withNames = scans.map((passage) => passage.map((scan) => ({ ...scan, implied: [...scan.implied, ...names] })));
  return passages.map(splicer(maskingOf(dictionary, withNames, [matcherOf(marks), ...terms]).spans));
}

export interface Masker {
  detectors: Detectors;
  /** The session's, which masking only reads. */
  dictionary: Dictionary;
}

/** With no masker, private values are shown. */
export async function shownParts(card: Card, masker: Masker | undefined): Promise<ShownPart[]> {
  const passages = card.parts.map(passageOf);
  const starts = passages.map(({ text }) => text);
  const texts = masker ? await masked(passages, card, masker) : starts;
  return card.parts.map(({ title, text: whole, maxChars, isBinding, isEdit }, index) => {
    const text = visible(texts[index] ?? '');
    const isCut = Math.max(text.length, whole.length) > maxChars;
    const isMasked = texts[index] !== starts[index];
    return { title, isBinding, isEdit, isCut, isMasked, text: isCut ? clip(`${text}…`, maxChars) : text };
  });
}
