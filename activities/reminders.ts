// After the harness has made a model look something up, it reminds the model of the request: a weak model would only
// recite what it found. The words are recorded, so a replay does not depend on how they were chosen.

import { instructionsOf } from '../core/prompt/text.ts';
import { type Session, turnOf } from '../core/session/state.ts';
import { wordsOf } from '../memory/terms.ts';
import { resultValue, stringsIn } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { isFound } from './leads.ts';

/** A longer request or rule is left out rather than cut, because half of a private value would go unmasked. */
const REQUEST_CHARS = 600;
const QUOTED = { rules: 3, chars: 600 };

const termsIn = (text: string) => wordsOf(text).flatMap(({ term, isStop }) => (isStop || term.length < 2 ? [] : term));

/** What to tell the model before its next call, if anything. */
export function reminderOf(session: Session): string | undefined {
  const { detour, round, input, isEvent, intent } = turnOf(session);
  const found = round.filter(isFound);
  if (!detour || found.length === 0) return undefined;
  const request = isEvent || input.length > REQUEST_CHARS ? 'Go on with the request.' : input;
  if (!detour.intended) return request;

  const results = found.map(({ label }) => session.evidence.get(label)?.text ?? '');
  const rules = rulesAbout(session, results);
  const quoted = rules.filter(({ length }) => length <= QUOTED.chars).slice(0, QUOTED.rules);
  const recalled = quoted.length > 0 ? `Your instructions say: "${quoted.join('" "')}" ` : '';
  const call = `with only a call of ${detour.intended}`;
  if (request !== input || intent !== 'action')
    return `${request}\n(${recalled}Decide again, from what the record says. Act only if that is asked for.)`;
  if (quoted.length > 0) return `${request}\n(${recalled}If that forbids it, say so. If not, answer ${call}.)`;
  if (rules.length > 0) return `${request}\n(If your instructions forbid it, say so. If not, answer ${call}.)`;
  // A weak model obeys this whatever its instructions say, so it is used only where no instruction seems to apply.
  const exception = 'Only if the request, the record or your instructions forbid it, say why.';
  return `${request}\n(Answer ${call}, and write no text before it. ${exception})`;
}

/** The paragraphs and list items of the instructions that name one of a result's values, such as its status. */
function rulesAbout(session: Session, results: string[]): string[] {
  const values = results.flatMap((text) => stringsIn(resultValue(text)));
  const terms = new Set(termsIn(values.join(' ').slice(0, LIMITS.toolPageChars)));
  return instructionsOf(session)
    .split(/\n[ \t]*\n|(?:^|\n)[ \t]*(?:[-*•]|\d{1,3}[.)]) /)
    .map((rule) => rule.trim())
    .filter((rule) => termsIn(rule).some((term) => terms.has(term)));
}
