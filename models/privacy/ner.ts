import type { Finding } from '../../core/privacy/finding.ts';
import { importTransformers } from '../../core/transformers.ts';

interface Transformers {
  pipeline(task: string, model: string): Promise<(text: string, options: object) => Promise<Entity[]>>;
}
type Entity = { entity_group: string; word: string };

/** Loads a token-classification model, by its name on the Hub or from a folder, as a finder of people's names. */
export async function loadNer(model: string): Promise<(text: string) => Promise<Finding[]>> {
  const { pipeline } = await importTransformers<Transformers>('A NER model');
  const classify = await pipeline('token-classification', model);
  return async (text) =>
    (await classify(text, { aggregation_strategy: 'simple' })).flatMap(({ entity_group, word }) => {
      const start = text.indexOf(word);
      return entity_group === 'PER' && start >= 0 ? { start, end: start + word.length, kind: 'PERSON' } : [];
    });
}
