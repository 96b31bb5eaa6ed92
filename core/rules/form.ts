// Whether a reply is whole, allowed, in the form that was asked for, and holds an answer.

import { labelsIn, withoutCitations } from '../../grounding/citations.ts';
import { clip } from '../../values/text.ts';
import { describeConflict } from '../prompt/text.ts';
import { callableIn } from '../session/manifest.ts';
import { overlayOf } from '../session/rulebook.ts';
import { manifestOf, turnOf } from '../session/state.ts';
import { holdsCall } from './call-text.ts';
import { openConflicts } from './conflicts.ts';
import { noLookUp } from './look-up.ts';
import { placeholderRefusal } from './placeholders.ts';
import { asksForAction, type Findings, type Problem, quote, type Review } from './review.ts';

const final = (code: string, message: string): Problem => ({ code, message, isFinal: true });

export function* formProblems(review: Review): Findings {
  const { session, draft, text } = review;
  const { stop, output } = draft;
  const manifest = manifestOf(session);
  const [unrestored] = draft.parts.flatMap((part) => placeholderRefusal(draft, part) ?? []);
  if (unrestored) return yield final('unmapped_placeholder', unrestored.detail);
  const names = [...callableIn(manifest), ...manifest.tools].map(({ name }) => name);
  // This check comes first, because it may have a question for the judge.
  const asText = !(output && 'value' in output) && holdsCall(text, names) && (yield* callAsText(review));
  const blocked = draft.blocked ?? overlayOf(session.rulebook, manifest)?.objection('output', withoutCitations(text));
  if (blocked !== undefined) yield { code: 'guardrail', message: `A guardrail blocked it: ${blocked}` };
  for (const conflict of openConflicts(session))
    yield { code: 'open_conflict', message: describeConflict(session, conflict) };
  if (asText) return yield asText;
  if (stop === 'refusal') return yield final('model_refused', 'The model declined to answer.');
  if (stop === 'length' && turnOf(session).callForced) return yield noLookUp(session);
  if (stop === 'length') return yield final('cut_off', 'It was cut off by the token limit, so it must be shorter.');
  if (!text) return yield final('empty', 'It was empty.');
  if (output && 'problem' in output)
    return yield final('invalid_output', `It does not fit the output schema: ${output.problem}.`);
  const unknown = labelsIn(text).filter((label) => !session.evidence.has(label));
  if (unknown.length > 0)
    yield final('unknown_evidence', `It cites ${clip(unknown.join(', '), 200)}, but nothing has that label.`);
}

/** The text may be only an example of a call, so the model is not urged to make an effect that nobody asked for. */
function* callAsText(review: Review): Findings<Problem> {
  const namesEffect = manifestOf(review.session).tools.some(
    ({ name, tier }) => tier !== 'read' && review.text.includes(name),
  );
  const advice =
    namesEffect && !(yield* asksForAction(review))
      ? 'Reply again in plain words, without it.'
      : 'Make it as a tool call, or reply without it.';
  return { ...final('call_as_text', `You wrote a tool call as text. ${advice}`), retracts: true };
}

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
