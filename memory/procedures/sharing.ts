// The shared copy of a procedure outlasts any erasure, so it takes from a request only what is no one person's.
import type { Change } from '../change.ts';
import type { MemoryItem } from '../engine.ts';
import { wordsAmong } from '../scrub.ts';
import { wordsOf } from '../terms.ts';
import { type Example, hasConstant, publicPart, taskOfExample, thresholdsIn, wordsOfExamples } from './examples.ts';
import { holding, isTrivial } from './request.ts';
import { GAP } from './wording.ts';

const OWNERS_COMPARED = 8;

/**
 * It keeps the words and constants that the vocabulary has or that another owner has used for this procedure, and
 * thresholds. `draft` has read the shared copy `id`, and has the owner's copy as it will be stored.
 */
export async function sharedPart(draft: Change, id: string, item: MemoryItem): Promise<MemoryItem | undefined> {
  const { sharing, steps, examples = [], text } = item;
  if (!sharing || !steps) return item;
  const { ownCopy, vocabulary } = sharing;
  const others = draft.get(id)?.copies?.filter((copy) => copy !== ownCopy) ?? [];
  await draft.read(others);
  const examplesOf = (copies: string[]) => copies.flatMap((copy) => draft.get(copy)?.examples ?? []);
  const [usedByOthers, isThreshold] = [
    wordsOfExamples(examplesOf(others)),
    thresholdsIn(examplesOf([ownCopy, ...others])),
  ];
  const isInVocabulary = holding(vocabulary);
  const shown = examples.map((example) => {
    const known = new Set(wordsAmong(example.asked, vocabulary).split(' '));
    return publicPart(example, steps, {
      word: (key, isCapitalised) => known.has(key) || (!isCapitalised && usedByOthers.has(key)),
      constant: (value) =>
        isTrivial(value) || isInVocabulary(value) || isThreshold(value) || examplesOf(others).some(hasConstant(value)),
    });
  });
  // Around a gap, the small words would pass for a phrasing that nobody used.
  const taskOf = (example: Example) =>
    example.asked.includes(GAP)
      ? wordsOf(taskOfExample(example, text))
          .flatMap(({ written, isStop }) => (isStop ? [] : written))
          .join(' ')
      : taskOfExample(example, text);
  const tasks = shown.map(taskOf).filter(Boolean);
  const copies = [...others, ownCopy].slice(-OWNERS_COMPARED);
  return tasks.length > 0 ? { ...item, examples: shown, tasks, copies } : undefined;
}
