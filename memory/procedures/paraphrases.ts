// Which changes of wording leave a request the same, as the procedures' own requests show. No language is assumed.

import type { Memory } from '../engine.ts';
import { wordsOf } from '../terms.ts';
import type { Example } from './examples.ts';
import { isSlot, keysOf, type Token } from './wording.ts';

const VALUE = '{}';
const MOST_WORDS_CHANGED = 4;
/** For how many procedures a change must have made no difference. One that touches a topic needs more. */
const ATTESTATIONS = { stopWords: 1, others: 2 };

const shapeOf = (keys: string[], isValue: (key: string) => boolean) =>
  keys.map((key) => (isValue(key) ? VALUE : key)).filter((key, at, all) => key !== VALUE || all[at - 1] !== VALUE);

const lineOf = (keys: string[]) => ` ${keys.map((key) => `${key} `).join('')}`;

/** The one stretch in which two wordings differ, and how many words precede it. */
function changeOf(from: string[], to: string[]) {
  const shortest = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shortest && from[head] === to[head]) head++;
  while (head + tail < shortest && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  return { head, was: from.slice(head, from.length - tail), is: to.slice(head, to.length - tail) };
}

/**
 * Gives the function that rewords a request as the message has it, if they differ in one change that is known to mean
 * nothing: it has turned one procedure's requests into each other, and never into another procedure's.
 */
export function rewordingFor(
  said: Token[],
  recalled: Memory[],
  isValueWord: (key: string) => boolean,
): (example: Example) => Example | undefined {
  const proceduresOf = new Map<string, Set<string>>();
  for (const { text, examples = [] } of recalled)
    for (const line of examples.map((example) => lineOf(shapeOf(keysOf(example), isSlot))))
      proceduresOf.set(line, (proceduresOf.get(line) ?? new Set()).add(text));
  const message = shapeOf(
    said.map(({ key }) => key),
    isValueWord,
  );

  function meansNothing(one: string[], other: string[]): boolean {
    const [longer = '', shorter = ''] = [one, other].map(lineOf).sort((a, b) => b.length - a.length);
    const attesting = new Set<string>();
    for (const [line, procedures] of proceduresOf) {
      const twins = line.includes(longer) && proceduresOf.get(line.replace(longer, () => shorter));
      if (!twins) continue;
      const both = [...procedures].filter((each) => twins.has(each));
      if (both.length === 0) return false;
      for (const each of both) attesting.add(each);
    }
    const isOfStopWords = wordsOf(longer + shorter).every(({ isStop }) => isStop);
    return attesting.size >= (isOfStopWords ? ATTESTATIONS.stopWords : ATTESTATIONS.others);
  }

  return (example) => {
    const keys = keysOf(example);
    const { head, was, is } = changeOf(shapeOf(keys, isSlot), message);
    const isSmall = [was, is].every((words) => words.length <= MOST_WORDS_CHANGED && !words.includes(VALUE));
    if (!isSmall || was.length + is.length === 0 || !meansNothing(was, is)) return undefined;
    // Slots that adjoin are one word of the shape.
    const starts = [...keys.keys()].filter((at) => !isSlot(keys[at] ?? '') || !isSlot(keys[at - 1] ?? ''));
    return { ...example, asked: keys.toSpliced(starts[head] ?? keys.length, was.length, ...is).join(' ') };
  };
}
