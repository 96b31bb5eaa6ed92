// What the checks of a reply have in common.

import type { Claim } from '../../grounding/citations.ts';
import { clip } from '../../values/text.ts';
import { type Session, turnOf } from '../session/state.ts';
import type { ReplyDraft } from '../session/turn.ts';
import { type Answers, keyOf, type Question, type QuestionKind } from '../types/questions.ts';

/** A reply under review. */
export interface Review {
  session: Session;
  draft: ReplyDraft;
  text: string;
  /** With the labels that the model wrote. */
  sentences: Claim[];
  /** With the harness's labels too. */
  claims: Claim[];
}

export interface Problem {
  code: string;
  message: string;
  /** Nothing in the reply is worth keeping in the transcript. */
  retracts?: true;
  /** No later check would add anything. */
  isFinal?: true;
  /** The tool that the reply spoke of, and did not call. */
  intended?: string;
}

/** A check yields what is wrong, or a question that has yet to be answered. It is run again from its start once that has been. */
export type Findings<Result = void> = Generator<Problem | Question, Result, void>;

/** Undefined if the judge could not answer. */
export function* ask<Kind extends QuestionKind>(
  { draft }: Review,
  question: Question<Kind>,
): Findings<Answers[Kind] | undefined> {
  const verdict = draft.verdicts.get(keyOf(question));
  if (!verdict) yield question;
  return verdict?.answer as Answers[Kind] | undefined;
}

/** The same, for a question without whose answer the reply cannot pass. */
export function* demand<Kind extends QuestionKind>(
  review: Review,
  question: Question<Kind>,
): Findings<Answers[Kind] | undefined> {
  const answer = yield* ask(review, question);
  const { detail = '' } = review.draft.verdicts.get(keyOf(question)) ?? {};
  if (answer === undefined)
    yield { code: 'unchecked', message: `The judge could not check it. ${detail}`, isFinal: true };
  return answer;
}

/** Whether an action was plainly asked for. Only then does the harness press for an effect. */
export function* asksForAction({ session }: Review): Findings<boolean> {
  const { intent, isEvent, outcomeOf } = turnOf(session);
  if (intent === undefined && !isEvent && !outcomeOf && session.manifest?.checks) yield { kind: 'request' };
  return intent === 'action';
}

/** What these sentences do, where that is more than to ask. Undefined if no judge could say. */
export function* gistOf(review: Review, sentences: string[]): Findings<Answers['gist'] | undefined> {
  const text = sentences.filter((each) => !isQuestion(each)).join(' ');
  if (!/[\p{L}\p{N}]/u.test(text)) return 'talk';
  return review.session.manifest?.checks ? yield* ask(review, { kind: 'gist', text }) : undefined;
}

export const isQuestion = (sentence: string) => /(?:[?？؟՞፧⁇⁈⁉‽\u037e]|(?<=[α-ώ]);)[!\s"'”»」)*_]*$/.test(sentence);

export const quote = (text: string) => JSON.stringify(clip(text, 200));
