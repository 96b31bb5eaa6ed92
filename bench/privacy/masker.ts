import type { Detectors } from '../../models/detectors/detectors.ts';
import { Dictionary, kindOf } from '../../privacy/dictionary.ts';
import type { Finding } from '../../privacy/finding.ts';
import { maskingOf } from '../../privacy/masking.ts';
import type { Passage } from '../../privacy/segments.ts';

/** What a session's next request would hide of one passage. The session is a new one unless `dictionary` is given. */
export async function hiddenIn(
  passage: Passage,
  detectors: Detectors,
  dictionary = new Dictionary(),
): Promise<Finding[]> {
  const { scans, terms } = await detectors.scan([passage]);
  const masking = maskingOf(dictionary, scans, terms);
  dictionary.add(masking);
  return (masking.spans ?? []).map(([, start, end, text]) => ({ start, end, kind: kindOf(text.replaceAll('"', '')) }));
}

export const prose = (text: string): Passage => ({ text, escaped: false });
