import { join } from 'node:path';
import type { Finding } from '../../core/privacy/finding.ts';
import { createDetectors, type NameDetection } from '../../models/privacy/detectors.ts';
import { installPeers } from '../install-peers.ts';
import { progress, type Row } from '../report.ts';
import { readSentences } from './data.ts';
import { knownRows } from './known.ts';
import { hiddenIn, prose } from './masker.ts';
import { exportedNerModel, NER_MODEL, pythonWithPresidio, runPresidio } from './python.ts';
import { type Result, scoreRows } from './score.ts';
import { speedRows } from './speed.ts';

export const PRIVACY_PARTS = ['default', 'ner', 'presidio', 'known', 'speed'];

interface Options {
  data: string;
  only: string[];
  ner?: string;
  python?: string;
  evenLines?: boolean;
}

export async function privacy({ data, only, ner, python, evenLines }: Options): Promise<Row[]> {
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

  if (only.includes('default')) rows.push(...scoreRows('Bridle', await masked('light'), { names: 80, patterns: 98 }));
  if (only.includes('ner')) {
    const peer = join(import.meta.dirname, '../recall/local-model');
    installPeers(peer);
    await import(join(peer, 'resolve.mjs'));
    progress(`Bridle with ${ner ?? NER_MODEL}`);
    const results = await masked({ ner: ner ?? exportedNerModel() });
    rows.push(...scoreRows('Bridle with NER', results, { names: 95, patterns: 98 }));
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
