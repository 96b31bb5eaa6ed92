import type { Claim, EventData } from '../events.ts';
import { textOfJson } from '../grounding/index.ts';
import { LIMITS } from '../limits.ts';
import { callableIn } from '../manifest.ts';
import { correction } from '../prompt.ts';
import { patternObjection } from '../skills/compose.ts';
import { manifestOf, type Session, turnOf } from '../state.ts';
import { clip } from '../text.ts';
import { replyOf } from '../transcript.ts';
import { announcedIn, asksForAction } from './announced.ts';
import { attributed, isRecord, resultsOf } from './attribution.ts';
import { holdsCall } from './call-text.ts';
import { labelledSentences, labelsIn, withoutCitations } from './citations.ts';
import { unsupportedIn } from './claims.ts';
import { describeConflict, openConflicts } from './conflicts.ts';
import { missingEvidence } from './coverage.ts';
import { escalate, fallBack } from './escalation.ts';
import type { Consequences } from './index.ts';
import { lacksLookUp, lookUpsOf } from './look-up.ts';
import { placeholderRefusal } from './placeholders.ts';
import { isStatement } from './statements.ts';
import { type Problem, substanceProblems } from './substance.ts';

type ModelReply = Pick<EventData<'agent.model_responded'>, 'parts' | 'stop' | 'output' | 'blocked' | 'unrestored'>;

const MAX_PROBLEMS = 8;
const MAX_NAMED = 5;
/** A reply with one of these is never delivered. */
const WITHHELD = ['unmapped_placeholder', 'guardrail', 'call_as_text'] as const;

/**
 * VERIFY. A reply that fails goes back with a correction. Once those run out it is delivered as unverified, unless
 * a guardrail blocks it, it has a made-up placeholder or a call as text, or it leaves a conflict open.
 */
export function* verify(session: Session, answered: ModelReply): Consequences {
  const { id: turnId, corrections, doubleChecked, intent, guest } = turnOf(session);
  const text = withoutCopiedLabel(session, replyOf(answered.parts));
  const blocked = answered.blocked ?? patternObjection(manifestOf(session).skills, 'output', withoutCitations(text));
  const reply = { ...answered, blocked };
  const output = reply.output && 'value' in reply.output ? reply.output.value : undefined;
  const sentences = labelledSentences(output === undefined ? text : textOfJson(output));
  const judged = attributed(session, sentences);
  const found: Problem[] = [];
  for (const problem of problemsOf(session, reply, text, sentences, judged))
    if (found.push(problem) >= MAX_PROBLEMS) break;
  const codes = [...new Set(found.map(([code]) => code))];
  const problems = found.map(([, message]) => message);

  if (codes.includes('unsupported_claim')) {
    yield { type: 'agent.evidence_conflict_detected', data: { between: 'reply_and_evidence', readings: [] } };
  }
  if (found.length > 0 && corrections < LIMITS.correctionsPerTurn && reply.stop !== 'refusal') {
    const mustCall = (!guest && (codes.includes('no_look_up') || codes.includes('punt'))) || undefined;
    const retracted = (!guest && found.every(([, , retracts]) => retracts)) || undefined;
    const intended = mustCall && announcedIn(session, sentences)?.alias;
    return yield {
      type: 'agent.verification_failed',
      data: {
        turnId,
        codes,
        mustCall,
        retracted,
        intended,
        correction: retracted ? problems.join(' ') : correction(problems),
      },
    };
  }
  if (found.length === 0 && manifestOf(session).doubleCheck && !doubleChecked && intent !== 'chat') {
    return yield { type: 'agent.completion_check_requested', data: { turnId } };
  }
  const [conflict] = openConflicts(session);
  if (conflict) return yield* escalate(session, 'evidence_conflict', describeConflict(session, conflict));
  if (found.length > 0) yield* fallBack(session, 'failed');
  const failure = WITHHELD.find((code) => codes.includes(code));
  if (failure) {
    return yield { type: 'agent.turn.completed', data: { turnId, outcome: 'failed', failure } };
  }
  const claims = judged.filter((sentence) => sentence.evidence.length > 0);
  const needsNone = sentences.every((sentence) => !isStatement(sentence.text));
  const cited = [...new Set([...labelsIn(text), ...claims.flatMap(({ evidence }) => evidence)])].filter((label) =>
    session.evidence.has(label),
  );
  const evidence = cited.length > 0 || needsNone || found.length > 0 ? cited : resultsOf(session).slice(0, 1);
  const grounding = evidence.length > 0 ? 'cited' : needsNone ? 'not_needed' : 'session_context';
  yield {
    type: 'agent.replied',
    data: { turnId, verified: found.length === 0, grounding, evidence, text, claims, problems, output },
  };
}

/** A label that opens a reply is a copy of the harness's notation, unless it names a record. */
function withoutCopiedLabel(session: Session, text: string): string {
  return text.replace(/^\[(e\d+)\]:?\s+(?=\S)/, (whole, label) => (isRecord(session, label) ? whole : ''));
}

/** `sentences` have the labels that the model wrote, and `judged` the harness's too. */
export function* problemsOf(
  session: Session,
  reply: ModelReply,
  text: string,
  sentences: Claim[],
  judged = attributed(session, sentences),
): Generator<Problem> {
  const { stop, output, blocked } = reply;
  const [unrestored] = reply.parts.flatMap((part) => placeholderRefusal(reply, part) ?? []);
  if (unrestored) return yield ['unmapped_placeholder', unrestored.detail];
  if (blocked !== undefined) yield ['guardrail', `A guardrail blocked it: ${blocked}`];
  for (const conflict of openConflicts(session)) yield ['open_conflict', describeConflict(session, conflict)];
  const isOutput = output !== undefined && 'value' in output;
  if (!isOutput && holdsCall(text, namesOf(session))) return yield callAsText(session, text);
  if (stop === 'refusal') return yield ['model_refused', 'The model declined to answer.'];
  if (stop === 'length' && turnOf(session).demanded) return yield noLookUp(session);
  if (stop === 'length') return yield ['cut_off', 'It was cut off by the token limit, so it must be shorter.'];
  if (!text) return yield ['empty', 'It was empty.'];
  if (output && 'problem' in output)
    return yield ['invalid_output', `It does not fit the output schema: ${output.problem}.`];
  const labels = labelsIn(text);
  const unknown = labels.filter((label) => !session.evidence.has(label));
  if (unknown.length > 0) {
    return yield ['unknown_evidence', `It cites ${clip(unknown.join(', '), 200)}, but nothing has that label.`];
  }

  if (lacksLookUp(session, judged, labels.length > 0)) return yield noLookUp(session);
  const unmade = !output && announcedIn(session, sentences);
  if (unmade) {
    return yield [
      unmade.asDone ? 'unperformed_action' : 'unmade_call',
      `You have not called ${unmade.alias}. Answer with only that call, and write no text before it. Only if the request or your instructions forbid it, say why.`,
      'retract',
    ];
  }
  for (const sentence of sentences) {
    const problem = sentence.evidence.length > 0 && unsupportedIn(session, sentence);
    if (problem) yield ['unsupported_claim', `${problem} Cite what does hold it, use calculate, or leave it out.`];
  }
  const missing = missingEvidence(session, text, sentences, judged, { structured: output !== undefined });
  if (missing) yield ['missing_evidence', missing];
  if (!output) yield* substanceProblems(session, text, sentences);
}

/** The text may only show a call, so the model is not invited to have an effect that nobody asked for. */
function callAsText(session: Session, text: string): Problem {
  const namesEffect = manifestOf(session).tools.some(({ name, tier }) => tier !== 'read' && text.includes(name));
  const advice =
    namesEffect && !asksForAction(session)
      ? 'Reply again in plain words, without it.'
      : 'Make it as a tool call, or reply without it.';
  return ['call_as_text', `You wrote a tool call as text. ${advice}`, 'retract'];
}

function noLookUp(session: Session): Problem {
  const names = lookUpsOf(session).map(({ alias }) => alias);
  const call = names.length > MAX_NAMED ? 'a tool call' : `a call of ${names.join(' or ')}`;
  return ['no_look_up', `Look it up first. Answer with only ${call}, and write no text.`, 'retract'];
}

function namesOf(session: Session): string[] {
  const manifest = manifestOf(session);
  return [...callableIn(manifest), ...manifest.tools].map(({ name }) => name);
}
