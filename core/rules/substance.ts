// Replies that are whole, and still hold no answer.
import { turnOf } from '../session/state.ts';
import { type Findings, quote, type Review } from './review.ts';

/** `{{name}}` or `[Your Name]`, but not a link or an index. */
const BLANK = /\{\{\w+\}\}|(?<=^|\s)\[\p{L}{2,20}(?: \p{L}{1,20}){1,5}\](?![([:])/u;
const REPEATS = 4;

export function* substanceProblems({ session, text, sentences: claims }: Review): Findings {
  const sentences = claims.map((claim) => claim.text);
  const looped = sentences.find(
    (each, index) =>
      each.length > 20 && sentences.slice(index, index + REPEATS).filter((next) => next === each).length === REPEATS,
  );
  if (looped) yield { code: 'flailing', message: `It repeats ${quote(looped)}.` };

  if (sentences.length > 0 && sentences.every((each) => /^\D*[:：]$/.test(each)))
    yield { code: 'no_substance', message: 'It announces an answer and gives none.' };
  // The person may have asked for a template, so a blank is raised only once.
  const { corrections, calls } = turnOf(session);
  const blank = corrections === 0 && calls.length > 0 && BLANK.exec(text)?.[0];
  if (blank && ![...session.evidence.values()].some((item) => item.text.includes(blank)))
    yield { code: 'no_substance', message: `It has a blank, ${quote(blank)}, in place of a value.` };
}
