import { labelledSentences, labelsIn } from '../../grounding/citations.ts';
import { textOfJson } from '../../grounding/index.ts';
import { LIMITS } from '../../values/limits.ts';
import { effectsIn } from '../prompt/judge-request.ts';
import { correction, describeConflict } from '../prompt/text.ts';
import type { Consequences } from '../session/rulebook.ts';
import { manifestOf, must, type Session, turnOf } from '../session/state.ts';
import type { ReplyDraft } from '../session/turn.ts';
import type { ReplyCheck } from '../types/codes.ts';
import type { Question } from '../types/questions.ts';
import { replyOf } from '../types/transcript.ts';
import { attributed, isRecord, resultsOf } from './attribution.ts';
import { openConflicts } from './conflicts.ts';
import { evidenceProblems } from './coverage.ts';
import { escalate, fallBack } from './escalation.ts';
import { formProblems, substanceProblems } from './form.ts';
import { isBrief, lookUpProblems } from './look-up.ts';
import { crossedValues, wrongMeaning } from './meaning.ts';
import { effectsOfTurn, falseReports, withdrawal } from './reports.ts';
import { type Findings, isQuestion, type Problem, type Review } from './review.ts';

const MAX_PROBLEMS = 8;
/** A reply with one of these is never delivered. */
const WITHHELD = ['unmapped_placeholder', 'guardrail', 'call_as_text'] as const;

/** In order. The judge is asked nothing about a reply that has already failed. */
const CHECKS: [ReplyCheck, ...((review: Review) => Findings)[]][] = [
  ['form', formProblems, substanceProblems],
  ['look_up', lookUpProblems],
  ['actions', falseReports],
  ['evidence', evidenceProblems, crossedValues],
  ['meaning', wrongMeaning],
];

function applies(session: Session, check: ReplyCheck): boolean {
  if (check !== 'actions' && check !== 'meaning') return true;
  return manifestOf(session).checks?.includes(check) === true && (check === 'meaning' || effectsIn(session).length > 0);
}

export function reviewOf(session: Session, draft: ReplyDraft): Review {
  // A label that opens a reply only mimics the harness's notation, and is removed unless it names a record.
  const text = replyOf(draft.parts).replace(/^\[(e\d+)\]:?\s+(?=\S)/, (whole, label) =>
    isRecord(session, label) ? whole : '',
  );
  const sentences = labelledSentences(draft.output && 'value' in draft.output ? textOfJson(draft.output.value) : text);
  return { session, draft, text, sentences, claims: attributed(session, sentences) };
}

/** Runs the checks in order. A `question` is returned only if the reply has no problem so far. */
export function examine(review: Review): { problems: Problem[]; passed: ReplyCheck[]; question?: Question } {
  const [problems, passed]: [Problem[], ReplyCheck[]] = [[], []];
  for (const [check, ...parts] of CHECKS.filter(([each]) => applies(review.session, each))) {
    const before = problems.length;
    for (const part of parts) {
      for (const found of part(review)) {
        if ('kind' in found) return { problems, passed, question: problems.length === 0 ? found : undefined };
        if (problems.push(found) >= MAX_PROBLEMS || found.isFinal) return { problems, passed };
      }
    }
    if (problems.length === before) passed.push(check);
  }
  return { problems, passed };
}

/**
 * VERIFY, for the turn's draft. It runs again after each answer of the judge. A reply that fails goes back with a
 * correction. Once those run out it is delivered as unverified, unless a guardrail blocks it, it has a made-up
 * placeholder or a call as text, or it leaves a conflict open.
 */
export function* verify(session: Session): Consequences {
  const { id: turnId, corrections, doubleChecked, driver, draft, cutShort } = turnOf(session);
  const review = reviewOf(session, must(draft, 'reply'));
  const { problems: found, passed, question } = examine(review);
  if (question) return yield { type: 'agent.judge_asked', data: { turnId, ...question } };
  const codes = [...new Set(found.map(({ code }) => code))];
  const problems = found.map(({ message }) => message);

  if (codes.includes('unsupported_claim') || codes.includes('contradicts_evidence')) {
    yield { type: 'agent.evidence_conflict_detected', data: { between: 'reply_and_evidence', readings: [] } };
  }
  const canMend = review.draft.stop !== 'refusal' && !codes.includes('unchecked');
  if (found.length > 0 && corrections < LIMITS.correctionsPerTurn && canMend) {
    const mustCall = (!driver.loop && (codes.includes('no_look_up') || codes.includes('punt'))) || undefined;
    const retracted = (!driver.loop && found.every(({ retracts }) => retracts)) || undefined;
    const intended = mustCall && found.find((each) => each.intended)?.intended;
    const text = retracted ? problems.join(' ') : correction(problems);
    return yield {
      type: 'agent.verification_failed',
      data: { turnId, codes, mustCall, retracted, intended, correction: text },
    };
  }
  if (found.length === 0 && manifestOf(session).doubleCheck && !doubleChecked && !statesNothing(review)) {
    return yield { type: 'agent.completion_check_requested', data: { turnId } };
  }
  const [conflict] = openConflicts(session);
  if (conflict) return yield* escalate(session, 'evidence_conflict', describeConflict(session, conflict));
  if (found.length > 0) yield* fallBack(session, 'failed');
  if (review.draft.stop === 'refusal') yield withdrawal(session);
  const failure = WITHHELD.find((code) => codes.includes(code));
  if (failure) return yield { type: 'agent.turn.completed', data: { turnId, outcome: 'failed', failure } };
  yield {
    type: 'agent.replied',
    data: {
      turnId,
      ...groundsOf(review, found.length === 0),
      problems,
      checks: passed,
      effects: effectsOfTurn(session),
      cutShort,
    },
  };
}

/**
 * Whether the reply makes no claim. After a call, only questions count as that. Otherwise the judge's gist decides or,
 * without one, the reply must hold only questions and brief remarks.
 */
function statesNothing({ session, draft, sentences }: Review): boolean {
  const gists = [...draft.verdicts].filter(([key]) => key.startsWith('["gist"')).map(([, { answer }]) => answer);
  if (turnOf(session).calls.length > 0) return sentences.every(({ text }) => isQuestion(text));
  return gists.length > 0
    ? gists.every((gist) => gist === 'talk')
    : sentences.every(({ text }) => isQuestion(text) || isBrief(text));
}

function groundsOf(review: Review, verified: boolean) {
  const { session, text, draft } = review;
  const claims = review.claims.filter(({ evidence }) => evidence.length > 0);
  const needsNone = statesNothing(review);
  const cited = [...new Set([...labelsIn(text), ...claims.flatMap(({ evidence }) => evidence)])].filter((label) =>
    session.evidence.has(label),
  );
  const evidence = cited.length > 0 || needsNone || !verified ? cited : resultsOf(session).slice(0, 1);
  const grounding = evidence.length > 0 ? 'cited' : needsNone ? 'not_needed' : 'session_context';
  const output = draft.output && 'value' in draft.output ? draft.output.value : undefined;
  return { verified, grounding, evidence, text, claims, output } as const;
}
