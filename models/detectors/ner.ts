import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Finding } from '../../privacy/finding.ts';
import { BridleError } from '../../values/errors.ts';
import { messageOf } from '../../values/text.ts';
import { importTransformers } from '../../values/transformers.ts';
import { findByWindows, type Tagger } from './ner-windows.ts';

interface Tokenizer {
  encode(text: string, options?: { add_special_tokens: boolean }): number[];
}

interface Model {
  (inputs: Record<string, unknown>): Promise<{ logits: { data: Float32Array } }>;
  config: { id2label?: Record<number, string> };
}

interface Transformers {
  pipeline(
    task: 'token-classification',
    model: string,
    options: object,
  ): Promise<{ tokenizer: Tokenizer; model: Model }>;
  Tensor: new (type: 'int64', data: BigInt64Array, dimensions: number[]) => unknown;
}

/** Multilingual BERT, tuned on news in ten languages by David Adelani, and converted to ONNX by Xenova. */
export const DEFAULT_NER_MODEL = 'Xenova/bert-base-multilingual-cased-ner-hrl';

const PERSON_LABEL = /^(?:[BIESLU]-)?(?:PER|PERSON|(?:FIRST|LAST|MIDDLE|GIVEN|SUR)_?NAME)$/i;

/** The probability that one token has any of the labels. */
function shareOf(logits: Float32Array, labels: number[]): number {
  const highest = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - highest));
  const total = weights.reduce((sum, weight) => sum + weight);
  return labels.reduce((sum, label) => sum + (weights[label] ?? 0), 0) / total;
}

/**
 * Loads an ONNX token-classification model, by its name on the Hub or from a folder, as a finder of people's names.
 * The library's pipeline gives no offsets and cuts long text off, so its tokenizer and model are called directly.
 */
export async function loadNer(name: string): Promise<(text: string) => Promise<Finding[]>> {
  const { pipeline, Tensor } = await importTransformers<Transformers>('A NER model');
  // Only the default model is known to have 8-bit weights, which are a quarter of the size.
  const dtype = name === DEFAULT_NER_MODEL ? 'q8' : 'fp32';
  const { tokenizer, model } = await pipeline('token-classification', name, { dtype }).catch((error) => {
    throw new BridleError('setup_failed', `The NER model "${name}" did not load: ${messageOf(error)}`);
  });
  const labels = Object.entries(model.config.id2label ?? {});
  const people = labels.flatMap(([id, label]) => (PERSON_LABEL.test(label) ? Number(id) : []));
  if (people.length === 0) {
    throw new BridleError('setup_failed', `The NER model "${name}" has no label for people, such as B-PER.`);
  }
  const frame = tokenizer.encode('');
  const tensorOf = (values: number[]) => new Tensor('int64', BigInt64Array.from(values, BigInt), [1, values.length]);

  const tagger: Tagger = {
    tokenize: (word) => tokenizer.encode(word, { add_special_tokens: false }),
    async score(tokens) {
      // The model holds the event loop for as long as a window takes.
      await yieldToOthers();
      const opening = frame.slice(0, 1);
      const ids = [...opening, ...tokens, ...frame.slice(1)];
      const { logits } = await model({ input_ids: tensorOf(ids), attention_mask: tensorOf(ids.map(() => 1)) });
      return tokens.map((_, place) => {
        const row = (opening.length + place) * labels.length;
        return shareOf(logits.data.subarray(row, row + labels.length), people);
      });
    },
  };
  return (text) => findByWindows(text, tagger);
}
