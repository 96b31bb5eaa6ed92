// Whether a reply's figures are in its evidence, and whether it cites as much as its audience asks.

import { labelsIn, sentencesOf, withoutCitations } from '../../grounding/citations.ts';
import { isTelling, notWorkedOut, type Specific, specificsIn, stemsOf, unsupported } from '../../grounding/index.ts';
import { manifestOf, type Session, turnOf } from '../session/state.ts';
import { isRecord, isWordedLike, recordsOf, verifiedIn } from './attribution.ts';
import { newestFirst, unsupportedBy, unsupportedIn } from './claims.ts';
import { hasTriedTools, lookUpsOf } from './look-up.ts';
import { ask, type Findings, gistOf, isQuestion, type Problem, quote, type Review } from './review.ts';

/** A heading, a lead-in to a list, or a rule. */
const LAYOUT = /^(?:#{1,6} .{0,80}|\*\*[^*]{1,80}\*\*:?|.{0,80}:|[-|:*_ ]+)$/;
const TABLE_RULE = /^[-|: ]{3,}$/;

const missing = (message: string): Problem => ({ code: 'missing_evidence', message });

/** The fields of a structured reply, such as a category or a score, are not sentences and cannot each carry a label. */
export function* evidenceProblems(review: Review): Findings {
  const { session, sentences, claims, text, draft } = review;
  for (const sentence of sentences) {
    // A sentence may also repeat what the person has just written.
    const problem = sentence.evidence.length > 0 && unsupportedIn(session, sentence, [turnOf(session).label ?? '']);
    if (problem)
      yield {
        code: 'unsupported_claim',
        message: `${problem} Cite what does hold it, use calculate, or leave it out.`,
      };
  }
  const labels = [...new Set([...labelsIn(text), ...claims.flatMap(({ evidence }) => evidence)])];
  const unheld = !draft.output && unheldIn(review, labels);
  if (unheld)
    return yield missing(`${quote(unheld.text)} is in no result. Look it up, use calculate, or leave it out.`);
  if (yield* lacksCitation(review, labels)) return;
  if (manifestOf(session).audience.evidence !== 'session_context') yield* confirmedHearsay(review);
}

const saidIn = (session: Session) =>
  newestFirst(session).filter((label) => session.evidence.get(label)?.kind === 'input' && !isRecord(session, label));

/** The first figure of an unlabelled sentence that is in no evidence, and is not worked out from other figures. */
function unheldIn({ session, sentences }: Review, labels: string[]): Specific | undefined {
  const mode = manifestOf(session).audience.evidence;
  const casual = mode === 'session_context' && turnOf(session).calls.length === 0;
  const matters = (specific: Specific) => {
    if (casual) return specific.kind === 'money';
    return mode === 'session_context' ? isTelling(specific) : specific.kind !== 'quotation';
  };
  const figures = sentences.map(({ text }) => specificsIn(text));
  const uncited = figures.filter((_, index) => sentences[index]?.evidence.length === 0).flat();
  const unheld = unsupportedBy(session, unsupportedBy(session, uncited.filter(matters), labels), newestFirst(session));
  return notWorkedOut(figures.flat(), unsupported(unheld, verifiedIn(session)), (lengths) =>
    unsupportedBy(session, lengths, recordsOf(session)),
  )[0];
}

/** What a person says is not evidence. A reply may repeat their figure, but may not confirm it. */
function* confirmedHearsay(review: Review): Findings {
  const { session, sentences } = review;
  const said = saidIn(session).flatMap((label) => [...(session.evidence.get(label)?.shown ?? [])]);
  const figures = sentences.flatMap(({ text }) =>
    isQuestion(text)
      ? []
      : specificsIn(text).flatMap((figure) => (isAmount(figure) ? { ...figure, sentence: text } : [])),
  );
  const unsaid = new Set(unsupported(figures, said));
  const echoes = figures.filter((each) => !unsaid.has(each));
  const unheld = new Set(unsupportedBy(session, echoes, recordsOf(session)));
  for (const { text: about, sentence: text } of echoes.filter((each) => unheld.has(each))) {
    if (session.manifest?.checks && (yield* ask(review, { kind: 'echo', text })) === 'repeats') continue;
    const message = `${quote(about)} is only their own word, and in no result. Do not confirm it: look it up, or say that you cannot.`;
    return yield { code: 'unsupported_claim', message };
  }
}

const isAmount = (figure: Specific) => isTelling(figure) && figure.kind !== 'id' && figure.kind !== 'date';

function* lacksCitation(review: Review, labels: string[]): Findings<boolean> {
  const { session, claims, text, draft } = review;
  const { audience, instructions } = manifestOf(session);
  const statements = claims.flatMap((claim) => (isQuestion(claim.text) ? [] : claim.text));
  if (audience.evidence === 'strict') {
    const counts = (label: string) => session.evidence.get(label)?.kind !== 'input';
    const proved = new Set(claims.filter(({ evidence }) => evidence.some(counts)).map((claim) => claim.text));
    const unproved = !labels.some(counts) ? statements : draft.output ? [] : [...uncovered(text, counts, proved)];
    for (const sentence of unproved) {
      if ((yield* gistOf(review, [sentence])) === 'talk') continue;
      yield missing(`${quote(sentence)} must cite something that you retrieved.`);
      return true;
    }
  }
  if (audience.evidence !== 'cited' || labels.length > 0 || lookUpsOf(session).length > 0 || hasTriedTools(session))
    return false;
  const told = stemsOf(instructions);
  if (statements.some((sentence) => isWordedLike(sentence, told))) return false;
  if (((yield* gistOf(review, statements)) ?? 'data') !== 'data') return false;
  yield missing(
    `${quote(statements.join(' '))} must cite what it rests on. Their message is [${turnOf(session).label}].`,
  );
  return true;
}

/** The statements that are not `proved`, and that no citation follows in their own paragraph, list item or table row. */
function* uncovered(text: string, counts: (label: string) => boolean, proved: Set<string>): Generator<string> {
  const lines = text.split('\n').map((line) => line.trim());
  for (const [index, line] of lines.entries()) {
    if (LAYOUT.test(line) || (line.startsWith('|') && TABLE_RULE.test(lines[index + 1] ?? ''))) continue;
    const sentences = sentencesOf(line);
    const covered = sentences.findLastIndex((sentence) => labelsIn(sentence).some(counts));
    yield* sentences
      .slice(covered + 1)
      .map(withoutCitations)
      .filter((sentence) => !isQuestion(sentence) && !proved.has(sentence));
  }
}
