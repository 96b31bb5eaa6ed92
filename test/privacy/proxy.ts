// The proxy without a session: texts in, masked texts out, one dictionary throughout.

import { splicer } from '../../core/prompt/masked-transcript.ts';
import { createDetectors } from '../../models/detectors/detectors.ts';
import { Dictionary } from '../../privacy/dictionary.ts';
import { maskingOf } from '../../privacy/masking.ts';
import { restoreText } from '../../privacy/restore.ts';
import type { Passage } from '../../privacy/segments.ts';
import { createTerms } from '../../privacy/terms.ts';

export function newProxy(terms: Record<string, (string | number)[]> = {}, names: 'off' | 'light' = 'off') {
  const dictionary = new Dictionary();
  const detectors = createDetectors('tenant', names, [createTerms(terms, 1000)]);
  return {
    dictionary,
    async mask(given: string | Passage): Promise<string> {
      const passage = typeof given === 'string' ? { text: given, escaped: false } : given;
      const { scans, terms: lists } = await detectors.scan([passage]);
      // As it comes back from storage.
      const masking = JSON.parse(JSON.stringify(maskingOf(dictionary, scans, lists)));
      dictionary.add(masking);
      return splicer(masking.spans)(passage);
    },
    restore: (text: string) => restoreText(dictionary, text),
  };
}

export const json = (value: unknown): Passage => ({ text: JSON.stringify(value), escaped: true });
