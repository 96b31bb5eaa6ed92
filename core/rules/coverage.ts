// Whether a reply cites as much as its audience asks.
import type { Claim } from '../events.ts';
import { isSmallTalk, type Specific, specificsIn } from '../grounding/index.ts';
import { manifestOf, type Session, turnOf } from '../state.ts';
import { clip } from '../text.ts';
import { labelsIn, sentencesOf, withoutCitations } from './citations.ts';
import { newestFirst, unsupportedBy } from './claims.ts';

const ABOUT_ITSELF =
  /^(?:I can (?:help|assist)\b|I(?:'|’| a)m (?:an?|your|the) [\w ]{0,30}(?:assistant|agent)\b|(?:please |just )?(?:reply|say|type|tap|press) )[^;]*$/i;

/** A heading, a lead-in to a list, or a rule. */
const LAYOUT = /^(?:#{1,6} .{0,80}|\*\*[^*]{1,80}\*\*:?|.{0,80}:|[-|:*_ ]+)$/;
const TABLE_RULE = /^[-|: ]{3,}$/;

export function isStatement(sentence: string): boolean {
  return !isSmallTalk(sentence) && !ABOUT_ITSELF.test(sentence);
}

const quote = (text: string) => JSON.stringify(clip(text, 200));

/** The fields of a `structured` reply, such as a category or a score, are not sentences and cannot each carry a label. */
export function missingEvidence(
  session: Session,
  text: string,
  sentences: Claim[],
  { structured }: { structured: boolean },
): string | null {
  const mode = manifestOf(session).audience.evidence;
  const labels = labelsIn(text);
  const counts = (label: string) => mode !== 'strict' || session.evidence.get(label)?.kind !== 'input';
  if (mode !== 'session_context') {
    const unfounded = !labels.some(counts)
      ? sentences.find((sentence) => isStatement(sentence.text))?.text
      : mode === 'strict' && !structured && uncovered(text, counts);
    if (unfounded)
      return `${quote(unfounded)} must cite ${mode === 'strict' ? 'something that you retrieved' : 'what it rests on'}.`;
  }
  if (structured) return null;

  // A sentence with no label of its own rests on what the reply cites elsewhere. A question may echo the session.
  const casual = mode === 'session_context' && turnOf(session).calls.length === 0;
  const matters = ({ kind, text }: Specific) =>
    casual
      ? kind === 'money'
      : kind !== 'quotation' && !(mode === 'session_context' && kind === 'count' && Number(text) <= 12);
  const uncited = sentences.filter(({ evidence }) => evidence.length === 0);
  const isFree = (sentence: Claim) => mode === 'session_context' || !isStatement(sentence.text);
  const figuresOf = (group: Claim[]) => group.flatMap((sentence) => specificsIn(sentence.text)).filter(matters);
  const [missing] = [
    ...unsupportedBy(session, figuresOf(uncited.filter((sentence) => !isFree(sentence))), labels),
    ...unsupportedBy(session, figuresOf(uncited.filter(isFree)), newestFirst(session)),
  ];
  return missing ? `Nothing that it cites holds ${quote(missing.text)}.` : null;
}

/** The first statement that no citation follows in its own paragraph, list item or table row. */
function uncovered(text: string, counts: (label: string) => boolean): string | undefined {
  const lines = text.split('\n').map((line) => line.trim());
  for (const [index, line] of lines.entries()) {
    if (LAYOUT.test(line) || (line.startsWith('|') && TABLE_RULE.test(lines[index + 1] ?? ''))) continue;
    const sentences = sentencesOf(line);
    const covered = sentences.findLastIndex((sentence) => labelsIn(sentence).some(counts));
    const statement = sentences
      .slice(covered + 1)
      .map(withoutCitations)
      .find(isStatement);
    if (statement) return statement;
  }
  return undefined;
}
