// Names in real text of several languages, as the annotators of Universal NER labelled them.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Detectors } from '../../models/detectors/detectors.ts';
import type { Row } from '../report.ts';
import { placesOf } from './data.ts';
import { hiddenIn, prose } from './masker.ts';
import { isHidden, shareRow } from './score.ts';

const line = z.object({ text: z.string(), person: z.array(z.string()) });
const MOST_ALTERED = 3;

export interface Language {
  code: string;
  sentences: (z.infer<typeof line> & { isHeldOut: boolean })[];
}

export function readLanguages(data: string): Language[] {
  const folder = join(data, 'names');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((file) => file.endsWith('.jsonl'))
    .map((file) => ({
      code: basename(file, '.jsonl'),
      sentences: readFileSync(join(folder, file), 'utf8')
        .trim()
        .split('\n')
        .map((json, index) => ({ ...line.parse(JSON.parse(json)), isHeldOut: index % 2 === 0 })),
    }));
}

/** `target` is the share of name words that must be hidden. */
export async function languageRows(
  system: string,
  detectors: Detectors,
  { code, sentences }: Language,
  target: number | undefined,
): Promise<Row[]> {
  const results = [];
  for (const { text, person, isHeldOut } of sentences) {
    const masks = await hiddenIn(prose(text), detectors);
    const words = person.filter((word) => /\p{L}/u.test(word) && text.includes(word));
    results.push({
      isHeldOut,
      altered: person.length === 0 ? [masks.length > 0] : [],
      alteredAsName: person.length === 0 ? [masks.some(({ kind }) => kind === 'PERSON')] : [],
      hidden: words.map((word) => isHidden({ places: placesOf(text, word) }, text, masks)),
    });
  }
  const heldOut = results.filter(({ isHeldOut }) => isHeldOut);
  const parts = { [code]: results, ...(heldOut.length > 0 && { [`${code}, held-out`]: heldOut }) };
  return Object.entries(parts).flatMap(([name, part]) => {
    const all = (outcome: 'altered' | 'alteredAsName' | 'hidden') => part.flatMap((result) => result[outcome]);
    const altered = shareRow(`${system}: ${name}: sentences with no person, altered`, all('altered'));
    return [
      { ...altered, target: MOST_ALTERED, ok: altered.value <= MOST_ALTERED },
      shareRow(`${system}: ${name}: the same, by a wrong name`, all('alteredAsName')),
      shareRow(`${system}: ${name}: words of names, hidden`, all('hidden'), target),
    ];
  });
}
