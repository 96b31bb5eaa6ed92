import type { Harness } from '../../workers/harness.ts';
import { signInLink } from '../commands/console.ts';
import { devFilePath } from '../dev-file.ts';
import { bold, indented, lines, type Text } from '../text.ts';
import { command, fields } from './layout.ts';

/** Holds no key, as output is often logged. */
export function whereabouts({ url, temporalAddress, temporalUi }: Harness) {
  return { url, temporalAddress, temporalUi, devFile: devFilePath() };
}

export async function harnessView({ url, keys, temporalUi, temporalAddress }: Harness): Promise<Text> {
  const link = await signInLink(url, Object.values(keys));
  const places = {
    API: url,
    Console: link?.url ?? url,
    'Temporal UI': temporalUi,
    Temporal: temporalAddress,
    'API keys': devFilePath(),
  };
  return lines([bold('Bridle is running.'), ' Ctrl-C stops it.'], indented(fields(places)), [
    'The link signs one browser in. ',
    command('console'),
    ' prints another.',
  ]);
}
