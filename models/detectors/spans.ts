// Masking for a text that is part of no transcript.

import { splicer } from '../../core/prompt/masked-transcript.ts';
import { Dictionary, kindOf } from '../../privacy/dictionary.ts';
import type { Finding } from '../../privacy/finding.ts';
import { maskingOf } from '../../privacy/masking.ts';
import type { Matcher } from '../../privacy/matcher.ts';
import type { Detectors } from './detectors.ts';

/** Finds all that masking would hide, in order and with no overlap. `known` has values to hide besides the detectors'. */
export const privateFinder =
  (detectors: Detectors) =>
  async (text: string, known: Matcher[]): Promise<Finding[]> => {
    const { scans, terms } = await detectors.scan([{ text, escaped: false }]);
    const { spans = [] } = maskingOf(new Dictionary(), scans, [...known, ...terms]);
    return spans.map(([, start, end, placeholder]) => ({ start, end, kind: kindOf(placeholder) }));
  };

/** Replaces each value with its kind alone, so that texts which were masked separately can be compared. */
export async function maskByKind(detectors: Detectors, text: string, known: Matcher[]): Promise<string> {
  const places = await privateFinder(detectors)(text, known);
  return splicer(places.map(({ start, end, kind }) => [0, start, end, kind]))({ text, escaped: false });
}
