// After a detour of the harness's making, a model is brought back to the request. A weak one would only recite what it found.
// The words are chosen here and recorded, so a replay does not depend on how.
import { resultValue, stringsIn } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import { sentencesOf } from '../core/rules/citations.ts';
import { manifestOf, type Session, turnOf } from '../core/state.ts';
import { wordsOf } from '../memory/terms.ts';
import { isFound } from './leads.ts';

/** A longer request is not repeated, nor cut: half of a private value would go unmasked. */
const REQUEST_CHARS = 600;
const QUOTED = { sentences: 3, chars: 300 };

const termsIn = (text: string) => wordsOf(text).flatMap(({ term, isStop }) => (isStop || term.length < 2 ? [] : term));

/** What to tell the model before its next call, if anything. */
export function reminderOf(session: Session): string | undefined {
  const { detour, round, input, isEvent } = turnOf(session);
  const found = round.filter(isFound);
  if (!detour || found.length === 0) return undefined;
  const request = isEvent || input.length > REQUEST_CHARS ? 'Go on with the request.' : input;
  if (!detour.intended) return request;

  const results = found.map(({ label }) => session.evidence.get(label)?.text ?? '');
  const rules = rulesAbout(session, results).map((rule) => JSON.stringify(rule));
  const call = `with only a call of ${detour.intended}`;
  // A weak model obeys the second form whatever its instructions say, so it is kept for where none seems to apply.
  const choice =
    rules.length > 0
      ? `Your instructions say: ${rules.join(' ')} If that forbids it, say so. If not, answer ${call}.`
      : `Answer ${call}, and write no text before it. Only if the record or your instructions forbid it, say why.`;
  return `${request}\n(${choice})`;
}

/** The sentences of the instructions that name one of a result's values, such as its status. */
function rulesAbout(session: Session, results: string[]): string[] {
  const { instructions, skills } = manifestOf(session);
  const values = results.flatMap((text) => stringsIn(resultValue(text)));
  const terms = new Set(termsIn(values.join(' ').slice(0, LIMITS.toolPageChars)));
  return sentencesOf(`${instructions}\n${skills?.prompt ?? ''}`)
    .filter((sentence) => sentence.length <= QUOTED.chars && termsIn(sentence).some((term) => terms.has(term)))
    .slice(0, QUOTED.sentences)
    .map((sentence) => sentence.replace(/^[-*] /, ''));
}
