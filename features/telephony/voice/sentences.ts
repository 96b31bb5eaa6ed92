// What may be said on a call before a reply is whole.

import { examine, reviewOf } from '../../../core/rules/verify.ts';
import { manifestOf, type Session } from '../../../core/session/state.ts';
import { replyOf } from '../../../core/types/transcript.ts';
import { sentencesOf, withoutCitations } from '../../../grounding/citations.ts';

const UNFINISHED_CITATION = /[[【][^\]】]{0,80}$/;

/** The draft up to each finished sentence. One is finished once the next has begun, as a citation may still follow it. */
export function finishedStarts(draft: string): string[] {
  const text = replyOf([{ type: 'text', text: draft }]).replace(UNFINISHED_CITATION, '');
  if (text.startsWith('<think>')) return [];
  let end = 0;
  return sentencesOf(text)
    .slice(0, -1)
    .map((sentence) => {
      end = text.indexOf(sentence, end) + sentence.length;
      return text.slice(0, end);
    });
}

/** Whether this start of the open turn's reply would pass VERIFY as a reply by itself, with no question for the judge. The user's guardrails are not asked. */
export function passesSoFar(session: Session, text: string): boolean {
  const { doubleCheck, outputSchema } = manifestOf(session);
  if (doubleCheck || outputSchema) return false;
  const { problems, question } = examine(
    reviewOf(session, { parts: [{ type: 'text', text }], stop: 'complete', verdicts: new Map() }),
  );
  return problems.length === 0 && !question;
}

/** Without labels, markup, and whatever has no words. */
export function spokenSentences(text: string): string[] {
  return sentencesOf(text)
    .map((sentence) =>
      withoutCitations(sentence)
        .replace(/^(?:[-*>]|#+) +|\*\*|`/g, '')
        .trim(),
    )
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));
}
