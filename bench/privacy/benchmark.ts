import { join } from 'node:path';
import type { Finding } from '../../core/privacy/finding.ts';
import { findPatterns } from '../../core/privacy/patterns.ts';
import { findNames } from '../../models/privacy/names.ts';
import { loadNer } from '../../models/privacy/ner.ts';
import { installPeers } from '../install-peers.ts';
import { progress, type Row } from '../report.ts';
import { readSentences } from './data.ts';
import { exportedNerModel, NER_MODEL, pythonWithPresidio, runPresidio } from './python.ts';
import { type Result, scoreRows } from './score.ts';

export const PRIVACY_PARTS = ['default', 'ner', 'presidio'];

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
  const hide = (text: string) => [...findPatterns(text), ...findNames(text)];

  if (only.includes('default')) rows.push(...scoreRows('Bridle', await resultsOf(hide), { names: 80, patterns: 98 }));
  if (only.includes('ner')) {
    const peer = join(import.meta.dirname, '../recall/local-model');
    installPeers(peer);
    await import(join(peer, 'resolve.mjs'));
    const findByModel = await loadNer(ner ?? exportedNerModel());
    progress(`Bridle with ${ner ?? NER_MODEL}`);
    const results = await resultsOf(async (text) => [...hide(text), ...(await findByModel(text))]);
    rows.push(...scoreRows('Bridle with NER', results, { names: 95, patterns: 98 }));
  }
  if (only.includes('presidio')) {
    const texts = sentences.map(({ text }) => text);
    const { description, findings } = runPresidio(python ?? pythonWithPresidio(), texts);
    progress(description);
    rows.push(...scoreRows('Presidio', await resultsOf((_, index) => findings[index] ?? []), {}));
  }
  return rows;
}
