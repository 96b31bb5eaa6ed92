// Whether a reply cites as much as its audience asks.

import type { Claim } from '../events.ts';
import { type Specific, specificsIn, stemsOf } from '../grounding/index.ts';
import { manifestOf, type Session, turnOf } from '../state.ts';
import { clip } from '../text.ts';
import { isTelling, isWordedLike } from './attribution.ts';
import { labelsIn, sentencesOf, withoutCitations } from './citations.ts';
import { newestFirst, unsupportedBy } from './claims.ts';
import { hasTriedTools, lookUpsOf } from './look-up.ts';
import { isStatement } from './statements.ts';

/** A heading, a lead-in to a list, or a rule. */
const LAYOUT = /^(?:#{1,6} .{0,80}|\*\*[^*]{1,80}\*\*:?|.{0,80}:|[-|:*_ ]+)$/;
const TABLE_RULE = /^[-|: ]{3,}$/;

const quote = (text: string) => JSON.stringify(clip(text, 200));

/**
 * `sentences` have the model's labels, and `judged` the harness's too. The fields of a `structured` reply, such as a
 * category or a score, are not sentences and cannot each carry a label.
 */
export function missingEvidence(
  session: Session,
  text: string,
  sentences: Claim[],
  judged: Claim[],
  { structured }: { structured: boolean },
): string | null {
  const { audience, instructions } = manifestOf(session);
  const mode = audience.evidence;
  const labels = [...new Set([...labelsIn(text), ...judged.flatMap(({ evidence }) => evidence)])];
  const statements = judged.filter((sentence) => isStatement(sentence.text));
  if (mode === 'strict') {
    const counts = (label: string) => session.evidence.get(label)?.kind !== 'input';
    const proved = new Set(judged.filter(({ evidence }) => evidence.some(counts)).map((sentence) => sentence.text));
    const unfounded = !labels.some(counts) ? statements[0]?.text : !structured && uncovered(text, counts, proved);
    if (unfounded) return `${quote(unfounded)} must cite something that you retrieved.`;
  } else if (mode === 'cited' && labels.length === 0 && lookUpsOf(session).length === 0 && !hasTriedTools(session)) {
    const told = stemsOf(instructions);
    const [first] = statements.some((sentence) => isWordedLike(sentence.text, told)) ? [] : statements;
    if (first) return `${quote(first.text)} must cite what it rests on. Their message is [${turnOf(session).label}].`;
  }
  if (structured) return null;

  // A sentence with no label of its own rests on the records that hold its figures. A question may echo the session.
  const casual = mode === 'session_context' && turnOf(session).calls.length === 0;
  const matters = (specific: Specific) => {
    if (casual) return specific.kind === 'money';
    return mode === 'session_context' ? isTelling(specific) : specific.kind !== 'quotation';
  };
  const uncited = sentences.filter(({ evidence }) => evidence.length === 0);
  const isFree = (sentence: Claim) => mode === 'session_context' || !isStatement(sentence.text);
  const figuresOf = (group: Claim[]) => group.flatMap((sentence) => specificsIn(sentence.text)).filter(matters);
  const unheld = unsupportedBy(session, figuresOf(uncited.filter((sentence) => !isFree(sentence))), labels);
  // Where nothing was found, a reply can only name what was asked for.
  const echoes = mode === 'cited' ? unheld.filter(({ kind }) => kind === 'id' || kind === 'date') : [];
  const [missing] = [
    ...unheld.filter((each) => !echoes.includes(each)),
    ...unsupportedBy(session, [...echoes, ...figuresOf(uncited.filter(isFree))], newestFirst(session)),
  ];
  return missing ? `${quote(missing.text)} is in no result. Look it up, use calculate, or leave it out.` : null;
}

/** The first statement that is not `proved`, and that no citation follows in its own paragraph, list item or table row. */
function uncovered(text: string, counts: (label: string) => boolean, proved: Set<string>): string | undefined {
  const lines = text.split('\n').map((line) => line.trim());
  for (const [index, line] of lines.entries()) {
    if (LAYOUT.test(line) || (line.startsWith('|') && TABLE_RULE.test(lines[index + 1] ?? ''))) continue;
    const sentences = sentencesOf(line);
    const covered = sentences.findLastIndex((sentence) => labelsIn(sentence).some(counts));
    const statement = sentences
      .slice(covered + 1)
      .map(withoutCitations)
      .find((sentence) => isStatement(sentence) && !proved.has(sentence));
    if (statement) return statement;
  }
  return undefined;
}
