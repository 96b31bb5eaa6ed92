import { LIMITS } from '../../values/limits.ts';
import { clip } from '../../values/text.ts';
import type { ArgumentCheck } from '../events/fields.ts';
import type { Draft, EventData } from '../events/index.ts';
import type { Call } from '../session/call.ts';
import type { Consequences } from '../session/rulebook.ts';
import { callSignature, manifestOf, must, nextLabel, type Session, turnOf } from '../session/state.ts';
import { howToCall, type ReadCall, type Refusal, readCall, refusal } from './arguments.ts';
import { brake, builtInBrake } from './breakers.ts';
import { claimsProblem } from './claims.ts';
import { denialOf } from './denial.ts';
import { escalate } from './escalation.ts';
import { request, supportOf } from './mediation.ts';
import { modalityMismatch } from './modalities.ts';
import { placeholderRefusal, redactionRefusal, standInRefusal } from './placeholders.ts';
import { earlierAttempt, partOf, prerequisitesOf } from './prerequisites.ts';
import { sequenceViolation, stageViolation } from './sequence.ts';
import { wrongUnit } from './units.ts';

export interface Asked {
  call: Call;
  /** The tool's name as the caller wrote it. */
  name: string;
  read: ReadCall;
  check: ArgumentCheck;
  /** The verdicts on the look-ups that the harness may make for it. */
  lookUps?: Record<string, ArgumentCheck>;
}

export const LOOK_UP_FIRST = refusal(
  'look_up_first',
  'Nothing was done. If this is what was asked for, and it is allowed, make the call again.',
);

export function askedIn(session: Session, reply: EventData<'agent.model_responded'>): Asked[] {
  const parts = reply.parts.filter((part) => part.type === 'call');
  return turnOf(session).round.map((call, index) => {
    const part = must(parts[index], 'call');
    const read = placeholderRefusal(reply, part) ?? readCall(session, part, index, reply.stop);
    return { call, name: part.name, read, check: reply.checks[index] ?? null, lookUps: reply.lookUps };
  });
}

/** The one gate. Every call, whoever made it, is refused, answered, sent to the mediator or made ready to run. */
export function* gate(session: Session, asked: Asked[]): Consequences {
  // The model's own reads come first, so that the harness does not make one of them again.
  const waiting: [Asked, Refusal][] = [];
  for (const each of asked) {
    const refused = each.read.kind === 'refusal' ? each.read : yield* pass(session, each.call, each.read, each.check);
    if (refused?.code === 'sequence_violation' && each.lookUps) waiting.push([each, refused]);
    else if (refused) yield refusalOf(each, refused);
  }
  for (const [each, refused] of waiting) yield refusalOf(each, (yield* supplyLookUps(session, each)) ?? refused);
  const { count } = session.violations;
  if (count >= LIMITS.sequenceViolations) {
    yield { type: 'agent.sequence_violation_repeated', data: { count } };
    yield* escalate(session, 'sequence_violations', `The agent called tools out of sequence in ${count} replies.`);
  }
}

function refusalOf({ call, name }: Asked, { code, detail, predecessor, mended, cutShort }: Refusal): Draft {
  return {
    type: 'agent.tool_refused',
    data: { callId: call.id, code, predecessor, mended, cutShort, name: clip(name, 200), detail },
  };
}

/** Makes the look-ups that a call lacks. The call itself does not run: the model decides again on their results. */
function* supplyLookUps(
  session: Session,
  { call, read, check, lookUps = {} }: Asked,
): Consequences<Refusal | undefined> {
  if (read.kind !== 'tool' || !check || 'problem' in check) return;
  const wanted = prerequisitesOf(session, read.tool, check.args).map(({ tool, args }) => {
    const verdict = lookUps[callSignature(tool.name, args)];
    return verdict && 'args' in verdict && { tool, args, verdict };
  });
  if (wanted.length === 0 || !wanted.every((each) => !!each)) return;
  if (wanted.some(({ tool, verdict }) => earlierAttempt(session, tool, verdict.args) === 'failed')) return;
  const missing = wanted.filter(({ tool, verdict }) => earlierAttempt(session, tool, verdict.args) !== 'open');
  if (
    !(yield* addCalls(
      session,
      missing.map((each) => ({ ...partOf(each), check: each.verdict })),
      call.id,
    ))
  )
    return;
  const names = [...new Set(wanted.map(({ tool }) => tool.alias))];
  const detail = `${names.join(' and ')} must come first. Read the result, and then call ${read.tool.alias} again, with the right arguments, if it should still be done.`;
  return { ...refusal('sequence_violation', detail), predecessor: names.join('|'), mended: true };
}

/** Takes calls of the harness's own through the gate, in the open round. Says whether all were let through. */
export function* addCalls(
  session: Session,
  calls: EventData<'agent.leads_followed'>['calls'],
  requiredBy?: string,
): Consequences<boolean> {
  const asked: Asked[] = [];
  // All calls join the round before any is gated, because an early refusal would otherwise end the round.
  for (const { check, ...part } of calls) {
    yield { type: 'agent.call_added', data: { requiredBy, ...part } };
    asked.push({
      call: must(turnOf(session).round.at(-1), 'call'),
      name: part.name,
      read: readCall(session, part),
      check,
    });
  }
  yield* gate(session, asked);
  return asked.every(({ call }) => !call.result?.refused);
}

function* pass(
  session: Session,
  call: Call,
  read: Exclude<ReadCall, Refusal>,
  check: ArgumentCheck,
): Consequences<Refusal | undefined> {
  const callId = call.id;
  const label = nextLabel(session);
  const wasForced = turnOf(session).callForced && !call.from;
  if (read.kind === 'built-in') {
    const tool = read.builtIn.offered.name;
    if (wasForced && tool === 'escalate') return LOOK_UP_FIRST;
    const repeated = builtInBrake(session, tool, read.input);
    if (repeated) return repeated;
    yield { type: 'agent.tool_called', data: { callId, tool, label, builtIn: true, args: read.input } };
    const answer = yield* read.builtIn.answer(session, read.input, call);
    yield { type: 'agent.tool_returned', data: { callId, tool, source: 'harness', durationMs: 0, ...answer } };
    return;
  }

  const { tool, justification } = read;
  const manifest = manifestOf(session);
  const badClaims = tool.claims === null ? null : claimsProblem(session, read.input[tool.claims]);
  if (badClaims) return refusal(badClaims.code, `${tool.claims}: ${badClaims.detail}`);
  if (!check) return refusal('unknown_tool', 'This tool is no longer available.');
  if ('problem' in check)
    return refusal(
      'invalid_arguments',
      `${check.problem}. ${howToCall(session, tool.alias, read.input, call.madeBy !== undefined)}`,
    );
  const mismatch = modalityMismatch(session, tool, check.args);
  if (mismatch) return refusal('modality_mismatch', mismatch);
  if (call.from && (tool.inClient || tool.handsTo || tool.step))
    return refusal('unknown_tool', 'Only a conversation has this tool.');
  for (const feature of session.rulebook.features)
    if (feature.intercept && (yield* feature.intercept(session, call, tool, check))) return;
  const violation = sequenceViolation(session, manifest, tool, check.args) ?? stageViolation(session, manifest, tool);
  if (violation) return { kind: 'refusal', code: 'sequence_violation', ...violation };
  if (wasForced && tool.tier !== 'read') return LOOK_UP_FIRST;
  const braked =
    redactionRefusal(tool, check.args) ??
    standInRefusal(session, call, tool, check.args) ??
    (call.madeBy ? null : wrongUnit(session, tool, check.args)) ??
    brake(session, tool, check.args);
  if (braked) return braked;

  if (justification) {
    const { rationale, evidence = supportOf(session, call, tool, check.args) } = justification;
    const unknown = evidence.filter((cited) => !session.evidence.has(cited));
    if (unknown.length > 0)
      return refusal('unknown_evidence', `Nothing has the label ${clip(unknown.join(', '), 200)}.`);
    yield* request(session, call, tool, { label, ...check, rationale, evidence });
    return;
  }
  const denial = denialOf(session, manifest, tool, check.args);
  if (denial) return refusal(denial.code, denial.detail);
  if (tool.tier !== 'read' && tool.shadow)
    return refusal('shadow_mode', 'This was recorded and not run. Nothing has changed.');
  const called = { type: 'agent.tool_called', data: { callId, tool: tool.name, label, ...check } } as const;
  if (tool.handsTo) return yield* handOff(session, called, tool.handsTo);
  yield called;
  return;
}

/** A hand-off needs no step: the rules answer the call. */
function* handOff(session: Session, called: Draft<'agent.tool_called'>, to: string): Consequences<Refusal | undefined> {
  const { handOffs } = turnOf(session);
  const from = session.agent;
  if ((handOffs.at(-1) ?? from) !== from) return refusal('cannot_hand_off', `It already goes to ${handOffs.at(-1)}.`);
  if (handOffs.length >= LIMITS.handOffsPerTurn)
    return refusal('cannot_hand_off', 'This request has been handed on too often. Answer it as well as you can.');
  const { callId, tool } = called.data;
  yield called;
  yield { type: 'agent.handed_off', data: { callId, from, to } };
  const text = `Handed to ${to}.`;
  yield { type: 'agent.tool_returned', data: { callId, tool, ok: true, source: 'harness', durationMs: 0, text } };
  return;
}
