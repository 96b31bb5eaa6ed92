import { join } from 'node:path';
import { createDetectors, type NameDetection } from '../../models/detectors/detectors.ts';
import { DEFAULT_NER_MODEL } from '../../models/detectors/ner.ts';
import type { Finding } from '../../privacy/finding.ts';
import { installPeers } from '../install-peers.ts';
import { progress, type Row } from '../report.ts';
import { readSentences } from './data.ts';
import { knownRows } from './known.ts';
import { languageRows, readLanguages } from './languages.ts';
import { hiddenIn, prose } from './masker.ts';
import { pythonWithPresidio, runPresidio } from './python.ts';
import { type Result, scoreRows } from './score.ts';
import { speedRows } from './speed.ts';

export const PRIVACY_PARTS = ['default', 'ner', 'presidio', 'known', 'speed'];
const CASELESS = ['zh', 'ja', 'ko', 'th', 'ar', 'he', 'hi'];

interface Options {
  data: string;
  only: string[];
  ner?: string;
  python?: string;
  evenLines?: boolean;
  sample?: number;
}

export async function privacy({
  data,
  only,
  ner = DEFAULT_NER_MODEL,
  python,
  evenLines,
  sample,
}: Options): Promise<Row[]> {
  const unknown = only.find((name) => !PRIVACY_PARTS.includes(name));
  if (unknown !== undefined) throw new Error(`--only takes ${PRIVACY_PARTS.join(', ')}, not "${unknown}".`);
  const sentences = readSentences(data).filter(({ isHeldOut }) => !(evenLines && isHeldOut));
  const rows: Row[] = [];
  const resultsOf = async (hide: (text: string, index: number) => Promise<Finding[]> | Finding[]) => {
    const results: Result[] = [];
    for (const [index, sentence] of sentences.entries()) {
      results.push({ ...sentence, hidden: await hide(sentence.text, index) });
    }
    return results;
  };
  const masked = (names: NameDetection) => {
    const detectors = createDetectors('bench', names, []);
    return resultsOf((text) => hiddenIn(prose(text), detectors));
  };

  const addLanguages = async (system: string, names: NameDetection, targetOf: (code: string) => number | undefined) => {
    for (const { code, sentences: all } of readLanguages(data)) {
      const language = { code, sentences: all.filter(({ isHeldOut }) => !(evenLines && isHeldOut)).slice(0, sample) };
      rows.push(...(await languageRows(system, createDetectors('bench', names, []), language, targetOf(code))));
    }
  };

  if (only.includes('default')) {
    rows.push(...scoreRows('Bridle', await masked('light'), { names: 80, patterns: 98 }));
    await addLanguages('Bridle', 'light', (code) => (code === 'en' ? 80 : CASELESS.includes(code) ? undefined : 65));
  }
  if (only.includes('ner')) {
    const peer = join(import.meta.dirname, '../recall/local-model');
    installPeers(peer);
    await import(join(peer, 'resolve.mjs'));
    progress(`Bridle with ${ner}`);
    const results = await masked({ ner });
    rows.push(...scoreRows('Bridle with NER', results, { names: 95, patterns: 98 }));
    await addLanguages('Bridle with NER', { ner }, () => 90);
  }
  if (only.includes('presidio')) {
    const texts = sentences.map(({ text }) => text);
    const { description, findings } = runPresidio(python ?? pythonWithPresidio(), texts);
    progress(description);
    rows.push(...scoreRows('Presidio', await resultsOf((_, index) => findings[index] ?? []), {}));
  }
  if (only.includes('known')) rows.push(...(await knownRows(sentences)));
  if (only.includes('speed')) rows.push(...(await speedRows(sentences)));
  return rows;
}
