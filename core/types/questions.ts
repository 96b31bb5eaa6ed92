// What the harness asks a model where code cannot decide, and the closed answers that it takes.
import { parse as parseLeniently } from 'jsonc-parser';
import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../../values/json.ts';
import { intent } from './codes.ts';

const gist = z.enum(['data', 'rule', 'wait', 'talk']);
const truth = z.enum(['true', 'false', 'unknown']);
const likeness = z.enum(['same', 'conflict', 'unrelated']);
const standing = z.enum(['fact', 'option']);
const echo = z.enum(['confirms', 'repeats']);

export interface Answers {
  /** What the person's message is. */
  request: z.infer<typeof intent>;
  /** Whether a text tells of records, gives a rule, promises or gives up, or needs no evidence. */
  gist: z.infer<typeof gist>;
  /** The tools whose work the reply reports, or `ANY_CHANGE`. */
  actions: string[];
  /** Whether the reply reports the action in `about` as done. */
  done: boolean;
  /** The same question as `done`, worded so that a weak judge says yes less readily. */
  also: boolean;
  /** Whether the records show that action as done. */
  shown: boolean;
  /** Whether the reply confirms or only repeats a figure that only the person has stated. */
  echo: z.infer<typeof echo>;
  /** What the reply says of each of the `fields`. */
  values: JsonObject;
  /** Whether the reply is true, given the records or the one field in `about`. */
  holds: z.infer<typeof truth>;
  /** How the words that were read for that field compare with its value. */
  alike: z.infer<typeof likeness>;
  /** Whether those words say how things stand, or belong to an offer or a plan. */
  standing: z.infer<typeof standing>;
  /** False if it keeps to its evidence, or else the judge's words. */
  unfounded: false | string;
}

export const questionKind = z.enum([
  'request',
  'gist',
  'actions',
  'done',
  'also',
  'shown',
  'echo',
  'values',
  'holds',
  'alike',
  'standing',
  'unfounded',
]);
export type QuestionKind = z.infer<typeof questionKind>;

export const questionBody = {
  /** The part of the reply that it is about, if not the whole. */
  text: z.string().optional(),
  about: z.string().optional(),
  fields: z.record(z.string(), z.string()).optional(),
  /** The evidence that the judge is shown, oldest first. */
  labels: z.array(z.string()).optional(),
  /** `labels` is not all of the evidence. */
  isPartial: z.literal(true).optional(),
};
export type Question<Kind extends QuestionKind = QuestionKind> = { kind: Kind } & z.infer<
  z.ZodObject<typeof questionBody>
>;

/** A question with all that it refers to, for a judge that is code. */
export interface PosedQuestion extends Question {
  text: string;
  /** All of the reply, with its citations. */
  reply: string;
  /** The agent's tools that have an effect. */
  effects: string[];
  /** The texts of `labels`. */
  records: string[];
}

/** An action for which the agent has no tool. */
export const ANY_CHANGE = 'other_change';

export const keyOf = ({ kind, about, text }: Question) => JSON.stringify([kind, about, text]);

/** The first of the options that the text has as a word. */
function choice<Option extends string>(text: string, options: readonly Option[]): Option | undefined {
  const words: string[] = text.toLowerCase().match(/[a-z]+/g) ?? [];
  return words.find((word): word is Option => options.includes(word as Option));
}

const isYes = (text: string) =>
  ({ yes: true, no: false, unclear: undefined })[choice(text, ['yes', 'no']) ?? 'unclear'];

const READERS: { [Kind in QuestionKind]: (text: string, effects: string[]) => Answers[Kind] | undefined } = {
  request: (text) => choice(text, intent.options),
  gist: (text) => choice(text, gist.options),
  actions(text, effects) {
    if (/^\W*none\b/i.test(text)) return [];
    const names = new Set(text.match(/\w(?:[\w.-]*\w)?/g));
    const named = effects.filter((name) => names.has(name));
    // Each name is put to the judge again, so one too many does no harm.
    return names.size > 0 ? (named.length > 0 && !names.has(ANY_CHANGE) ? named : [...named, ANY_CHANGE]) : undefined;
  },
  done: isYes,
  also: isYes,
  shown: isYes,
  echo: (text) => choice(text, echo.options),
  values(text) {
    const read: unknown = text.includes('{') && parseLeniently(text.slice(text.indexOf('{')));
    return isJsonObject(read) ? read : undefined;
  },
  holds: (text) => choice(text, truth.options),
  alike: (text) => choice(text, likeness.options),
  standing: (text) => choice(text, standing.options),
  unfounded: (text) => isYes(text) && text,
};

/** Undefined if the text is no answer to that kind of question. */
export function answerIn(kind: QuestionKind, text: string, effects: string[]): Answers[QuestionKind] | undefined {
  return READERS[kind](text, effects);
}
