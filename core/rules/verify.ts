import type { Claim, EventData } from '../events.ts';
import { isSmallTalk, type Specific, specificsIn, textOfJson, unsupported } from '../grounding/index.ts';
import { LIMITS } from '../limits.ts';
import { correction } from '../prompt.ts';
import { manifestOf, type Session, turnOf } from '../state.ts';
import { clip } from '../text.ts';
import { textOf } from '../transcript.ts';
import { labelsIn, sentencesOf, withoutCitations } from './citations.ts';
import { sourcesOf, unsupportedIn } from './claims.ts';
import { describeConflict, openConflicts } from './conflicts.ts';
import { escalate, fallBack } from './escalation.ts';
import type { Consequences } from './index.ts';
import { type Problem, substanceProblems } from './substance.ts';

type ModelReply = EventData<'agent.model_responded'>;

const MAX_PROBLEMS = 8;

/**
 * VERIFY. A reply that fails goes back with a correction. Once those run out it is delivered as unverified, unless
 * a guardrail blocks it or it leaves a conflict open.
 */
export function* verify(session: Session, reply: ModelReply): Consequences {
  const { id: turnId, corrections, doubleChecked, intent } = turnOf(session);
  const text = textOf(reply.parts).trim();
  const output = reply.output && 'value' in reply.output ? reply.output.value : undefined;
  const sentences = sentencesOf(output === undefined ? text : textOfJson(output)).map((sentence) => ({
    text: withoutCitations(sentence),
    evidence: labelsIn(sentence),
  }));
  const labels = labelsIn(text);
  const found: Problem[] = [];
  for (const problem of problemsOf(session, reply, text, sentences)) if (found.push(problem) >= MAX_PROBLEMS) break;
  const codes = [...new Set(found.map(([code]) => code))];
  const problems = found.map(([, message]) => message);

  if (codes.includes('unsupported_claim')) {
    yield { type: 'agent.evidence_conflict_detected', data: { between: 'reply_and_evidence', readings: [] } };
  }
  if (found.length > 0 && corrections < LIMITS.correctionsPerTurn && reply.stop !== 'refusal') {
    return yield { type: 'agent.verification_failed', data: { turnId, codes, correction: correction(problems) } };
  }
  if (found.length === 0 && manifestOf(session).doubleCheck && !doubleChecked && intent !== 'chat') {
    return yield { type: 'agent.completion_check_requested', data: { turnId } };
  }
  const [conflict] = openConflicts(session);
  if (conflict) return yield* escalate(session, 'evidence_conflict', describeConflict(conflict));
  if (found.length > 0) yield* fallBack(session, 'failed');
  if (reply.blocked !== undefined) {
    return yield { type: 'agent.turn.completed', data: { turnId, outcome: 'failed', failure: 'guardrail' } };
  }
  const evidence = labels.filter((label) => session.evidence.has(label));
  const claims = sentences.filter((sentence) => sentence.evidence.length > 0);
  const needsNone = sentences.every((sentence) => isSmallTalk(sentence.text));
  const grounding = evidence.length > 0 ? 'cited' : needsNone ? 'not_needed' : 'session_context';
  yield {
    type: 'agent.replied',
    data: { turnId, verified: found.length === 0, grounding, evidence, text, claims, problems, output },
  };
}

function* problemsOf(
  session: Session,
  { stop, output, blocked }: ModelReply,
  text: string,
  sentences: Claim[],
): Generator<Problem> {
  if (blocked !== undefined) yield ['guardrail', `A guardrail blocked it: ${blocked}`];
  for (const conflict of openConflicts(session)) yield ['open_conflict', describeConflict(conflict)];
  if (stop === 'refusal') return yield ['model_refused', 'The model declined to answer.'];
  if (stop === 'length') return yield ['cut_off', 'It was cut off by the token limit, so it must be shorter.'];
  if (!text) return yield ['empty', 'It was empty.'];
  if (output && 'problem' in output)
    return yield ['invalid_output', `It does not fit the output schema: ${output.problem}.`];
  const labels = labelsIn(text);
  const unknown = labels.filter((label) => !session.evidence.has(label));
  if (unknown.length > 0) {
    return yield ['unknown_evidence', `It cites ${clip(unknown.join(', '), 200)}, but nothing has that label.`];
  }

  for (const sentence of sentences) {
    const problem = sentence.evidence.length > 0 && unsupportedIn(session, sentence);
    if (problem) yield ['unsupported_claim', `${problem} Cite what does hold it, use calculate, or leave it out.`];
  }
  yield* missingCitations(session, sentences, labels, { structured: output !== undefined });
  if (!output) yield* substanceProblems(session, text, sentences);
}

function* missingCitations(
  session: Session,
  sentences: Claim[],
  labels: string[],
  { structured }: { structured: boolean },
): Generator<Problem> {
  const mode = manifestOf(session).audience.evidence;
  const isRetrieved = (label: string) => session.evidence.get(label)?.kind !== 'input';
  const statements = sentences.filter(({ text }) => !isSmallTalk(text));
  // The fields of a structured reply, such as a category or a score, are not sentences and cannot each carry a label.
  const unfounded =
    mode === 'strict' && !structured
      ? statements.find(({ evidence }) => !evidence.some(isRetrieved))
      : mode !== 'session_context' && !labels.some((label) => mode === 'cited' || isRetrieved(label)) && statements[0];
  if (unfounded) {
    const what = mode === 'strict' ? 'something that you retrieved' : 'what it rests on';
    return yield ['missing_evidence', `${JSON.stringify(clip(unfounded.text, 200))} must cite ${what}.`];
  }
  if (structured) return;

  // A sentence with no label of its own rests on what the reply cites elsewhere. A question may echo the session.
  const looked = turnOf(session).calls.some(({ label }) => session.evidence.has(label));
  const matters = ({ kind }: Specific) =>
    mode !== 'session_context' || (looked ? kind !== 'count' && kind !== 'quotation' : kind === 'money');
  const uncited = sentences.filter(({ evidence }) => evidence.length === 0);
  const free = (sentence: Claim) => mode === 'session_context' || isSmallTalk(sentence.text);
  const figuresOf = (group: Claim[]) => group.flatMap(({ text }) => specificsIn(text)).filter(matters);
  const [missing] = [
    ...unsupported(figuresOf(uncited.filter((sentence) => !free(sentence))), sourcesOf(session, labels)),
    ...unsupported(figuresOf(uncited.filter(free)), sourcesOf(session, [...session.evidence.keys()].reverse())),
  ];
  if (missing) yield ['missing_evidence', `Nothing that it cites holds ${JSON.stringify(clip(missing.text, 80))}.`];
}
