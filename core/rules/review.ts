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
  /** The reply's sentences, with the labels that the model wrote. */
  sentences: Claim[];
  /** The same sentences, with the labels that the harness added too. */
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

/** A check yields problems, or a question for the judge. Once that is answered, the check runs again from its start. */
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

/** Like `ask`, but the reply fails if the judge gives no answer. */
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

/** The judge's gist of the sentences that are not questions. Undefined if no judge could say. */
export function* gistOf(review: Review, sentences: string[]): Findings<Answers['gist'] | undefined> {
  const text = sentences.filter((each) => !isQuestion(each)).join(' ');
  if (!/[\p{L}\p{N}]/u.test(text)) return 'talk';
  return review.session.manifest?.checks ? yield* ask(review, { kind: 'gist', text }) : undefined;
}

export const isQuestion = (sentence: string) => /(?:[?？؟՞፧⁇⁈⁉‽\u037e]|(?<=[α-ώ]);)[!\s"'”»」)*_]*$/.test(sentence);

export const quote = (text: string) => JSON.stringify(clip(text, 200));
