import type { Harness } from '../../workers/harness.ts';
import { devFilePath } from '../dev-file.ts';
import { bold, indented, lines, type Text } from '../text.ts';
import { fields } from './layout.ts';

/** Holds no key, as output is often logged. */
export function whereabouts({ url, temporalAddress, temporalUi }: Harness) {
  return { url, temporalAddress, temporalUi, devFile: devFilePath() };
}

export function harnessView({ url, temporalUi, temporalAddress }: Harness): Text {
  const places = { Console: url, 'Temporal UI': temporalUi, Temporal: temporalAddress, 'API keys': devFilePath() };
  return lines([bold('Bridle is running.'), ' Ctrl-C stops it.'], indented(fields(places)));
}
