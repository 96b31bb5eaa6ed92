// The proxy without a session: texts in, masked texts out, one dictionary throughout.
import { Dictionary } from '../../core/privacy/dictionary.ts';
import { maskingOf } from '../../core/privacy/masking.ts';
import { restoreText } from '../../core/privacy/restore.ts';
import { type Passage, splicer } from '../../core/privacy/transcript.ts';
import { createDetectors } from '../../models/privacy/detectors.ts';
import { createTerms } from '../../models/privacy/terms.ts';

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
