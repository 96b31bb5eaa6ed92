import { stringsIn } from '../../values/json.ts';
import { HARNESS_ACTOR, type SessionEvent } from '../events/index.ts';
import { tokensIn } from '../prompt/compaction.ts';
import { outcomeNotice, pageAt, resultPage } from '../prompt/text.ts';
import type { Call } from '../session/call.ts';
import { noteMarks, notePage } from '../session/masks.ts';
import type { Folds } from '../session/rulebook.ts';
import { builtInNamed } from '../session/rulebook.ts';
import {
  callOf,
  callSignature,
  idempotencyKeyOf,
  manifestOf,
  must,
  proposalOf,
  type Session,
  specOf,
  toolOf,
  turnOf,
} from '../session/state.ts';
import type { DeadLetter } from '../types/resources.ts';
import { givesHearsay } from '../types/tool.ts';
import { say } from '../wording/index.ts';
import { chargeTool } from './attempts.ts';
import { retract } from './context.ts';
import { addEvidence, noteStatements } from './evidence.ts';
import { enterPhase } from './phase.ts';
import { tellNotes } from './turns.ts';

/** Gives a call its result. The last result of a round puts them all in the transcript, in call order. */
export function settle(session: Session, call: Call, result: NonNullable<Call['result']>): void {
  call.status = 'settled';
  call.result = result;
  call.pause = undefined;
  if (call.from) settleOutside(session, call);
  if (call.from || call.background) return;
  const turn = turnOf(session);
  if (call.madeBy) {
    call.madeBy.program?.answered.push(call);
    turn.round = turn.round.filter((other) => other !== call);
  }
  if (turn.round.some(({ status }) => status !== 'settled')) return;
  const own = turn.round.filter(({ added }) => added === undefined);
  // Deferred calls leave the transcript, or the model would copy the arguments that it guessed before the look-up.
  if (own.length > 0 && own.every(({ deferred }) => deferred)) retract(session);
  else tellResults(session, own);
  const added = turn.round.filter((each) => each.added !== undefined);
  if (added.length > 0) {
    // The harness's calls get a message of their own, because the model's message may be signed.
    const parts = added.map(({ wire, added = '' }) => ({ type: 'call' as const, ...wire, arguments: added }));
    session.messages.push({ role: 'assistant', origin: HARNESS_ACTOR, parts });
    tellResults(session, added);
  }
  tellNotes(session);
  turn.refusedRounds = turn.round.every(({ result }) => result?.refused) ? turn.refusedRounds + 1 : 0;
  if (turn.refusedRounds > 0) turn.setbacks.refusedRounds += 1;
  if (turn.round.every(({ result }) => result?.isError)) turn.setbacks.failedRounds += 1;
  const agent = turn.handOffs.at(-1) ?? session.agent;
  enterPhase(turn, agent === session.agent ? 'act' : 'prime', session.seq);
  session.agent = agent;
}

function tellResults(session: Session, calls: Call[]): void {
  for (const { wire, result } of calls) {
    const { text, isError } = must(result, 'result');
    const message = { role: 'tool', callId: wire.id, name: wire.name, text, isError } as const;
    session.messages.push(message);
    notePage(session, message, result);
  }
}

function settleOutside(session: Session, call: Call): void {
  if (!call.background) {
    const { tally } = turnOf(session);
    tally.refusedInARow = call.result?.refused ? tally.refusedInARow + 1 : 0;
  } else if (call.from === 'client') {
    // A client asks for the outcome itself, so the outcome starts no turn.
    session.background = session.background.filter((other) => other !== call);
    session.activeAt = { at: session.updatedAt, seq: session.seq };
  }
}

/** Moves a call to the background. A stand-in takes its place in the round, and is settled with `interim`. */
export function leaveTurn(
  session: Session,
  call: Call,
  interim: NonNullable<Call['result']>,
  label = call.label,
): void {
  const turn = turnOf(session);
  const standIn: Call = { ...call, label, proposalId: undefined, deadLetterId: undefined };
  turn.round = turn.round.map((each) => (each === call ? standIn : each));
  turn.calls = turn.calls.map((each) => (each === call ? standIn : each));
  call.background = true;
  call.interim = interim;
  session.background.push(call);
  settle(session, standIn, interim);
}

/** Notes that the gate has let a call through, whether to run or to be mediated. */
export function notePassed(
  session: Session,
  call: Call,
  about: Pick<Call, 'tool' | 'label' | 'args' | 'raw'>,
  builtIn = false,
): void {
  const { tool, label, args, raw } = about;
  Object.assign(call, { tool, label, args, raw, agent: session.agent });
  session.labelsUsed += 1;
  if (builtIn) return;
  call.spec = must(toolOf(session, tool), tool);
  call.manifestId = manifestOf(session).id;
  chargeTool(session, tool, { steps: 1, usd: call.spec.priceUsd });
  const { tally } = turnOf(session);
  tally.passed += 1;
  tally.passedByTool.set(tool, (tally.passedByTool.get(tool) ?? 0) + 1);
  if (call.spec.tier !== 'read') tally.writes += 1;
}

export function noteActed({ actedWith }: Session, call: Call, seq: number): void {
  call.actedAt = seq;
  for (const value of new Set(stringsIn(call.args))) {
    if (!actedWith.get(value)?.push(call)) actedWith.set(value, [call]);
  }
}

/** Counts how a call ended, for the breakers. */
export function tallyOutcome(session: Session, call: Call, failed: boolean, text: string): void {
  if (call.background || !call.spec) return;
  // A program may rightly read one record for many rows, miss many records, and have many rows turned down.
  if (call.madeBy && !call.actedAt) return;
  const { repeats, failuresInARow } = turnOf(session).tally;
  const signature = callSignature(call.tool, call.args);
  const last = repeats.get(signature);
  const again = last?.failed === failed && (failed || last.text === text);
  repeats.set(signature, { times: again ? last.times + 1 : 1, failed, text });
  failuresInARow.set(call.tool, failed ? (failuresInARow.get(call.tool) ?? 0) + 1 : 0);
}

/** When the model repeats a call that may have taken effect, the new call reuses the earlier idempotency key. */
function keepKey(session: Session, call: Call): void {
  const signature = callSignature(call.tool, call.raw ?? call.args);
  const last = [...session.calls.values()].findLast(
    ({ tool, args, raw = args, actedAt }) => actedAt && tool === call.tool && callSignature(tool, raw) === signature,
  );
  if (last?.unexplained) call.repeats = last.repeats ?? last.id;
}

function countForBackend({ backends }: Session, { spec }: Call, measure: 'calls' | 'failures'): void {
  if (!spec) return;
  const { backend = 'local' } = spec;
  const counts = backends.get(backend) ?? { calls: 0, failures: 0 };
  backends.set(backend, { ...counts, [measure]: counts[measure] + 1 });
}

export const callFolds = {
  'agent.tool_refused'(session, { data }) {
    const call = callOf(session, data.callId);
    if (data.mended) {
      call.deferred = true;
      turnOf(session).detour = { intended: data.name };
      return settle(session, call, { text: say(session, 'notYet', data), isError: true, refused: true });
    }
    call.refusedAs = data.code;
    if (data.cutShort) turnOf(session).cutShort ??= data.cutShort;
    const outOfSequence = data.code === 'sequence_violation';
    if (outOfSequence && session.violations.lastCause !== call.cause) {
      session.violations = { count: session.violations.count + 1, lastCause: call.cause };
    }
    const text = outOfSequence ? say(session, 'outOfSequence', data) : say(session, 'refused', data);
    settle(session, call, { text, isError: true, refused: true });
  },

  'agent.sequence_violation_repeated'(session) {
    session.violations.count = 0;
  },

  'agent.tool_called'(session, { data, seq }) {
    const call = callOf(session, data.callId);
    if (call.status === 'new') notePassed(session, call, data, data.builtIn);
    call.status = 'ready';
    call.cause = seq;
    if (session.hasUnexplained && call.spec?.idempotent) keepKey(session, call);
    session.usage.toolCalls += 1;
    countForBackend(session, call, 'calls');
    if (call.spec?.private.length) noteMarks(session, call.spec.private, JSON.stringify(data.args));
  },

  'agent.effect_started'(session, { data: { callId, snapshot, records }, at }) {
    const call = callOf(session, callId);
    const intents = (call.intents ?? 0) + 1;
    Object.assign(call, {
      status: 'started',
      startedAt: at,
      snapshot,
      intents,
      records: records ?? call.records,
    } satisfies Partial<Call>);
  },

  'agent.look_ups_refreshed'(session, { data: { callId, ...refreshed }, seq }) {
    Object.assign(callOf(session, callId), { refreshed, cause: seq } satisfies Partial<Call>);
  },

  'agent.tool_failed'(session, { data }) {
    const call = callOf(session, data.callId);
    call.pause = undefined;
    if (data.credential) call.rejected = [...(call.rejected ?? []), data.credential];
    if (!data.credential || data.outcomeUnknown) call.failures += 1;
    if (data.notIdempotent) call.spec = { ...specOf(call), idempotent: false };
    countForBackend(session, call, 'failures');
    if (!data.outcomeUnknown) call.status = 'ready';
  },

  'agent.tool_returned'(session, event) {
    const { data, at } = event;
    const call = callOf(session, data.callId);
    const letter = openLetterOf(session, call);
    if (letter) resolve(letter, { action: 'late_outcome', actor: null, at });
    if (data.lessons) call.lessons = data.lessons;
    if (data.unexplained) call.unexplained = session.hasUnexplained = true;
    // A refusal after a dead letter does not prove that the tool never ran: an earlier attempt may have run it.
    if (data.refused && !call.deadLetterId) call.neverRan = true;
    else if (call.spec && call.spec.tier !== 'read') noteActed(session, call, event.seq);
    tallyOutcome(session, call, !data.ok, data.text);
    if (!data.ok && !data.refused && data.source === 'tool') countForBackend(session, call, 'failures');
    if (call.spec) chargeTool(session, call.tool, { tokens: tokensIn(data.text), timeMs: data.durationMs });
    const marked = call.spec
      ? [
          ...noteMarks(session, [...call.spec.private, ...(data.marks ?? [])], data.text),
          ...(call.child?.inReply ?? []),
        ]
      : figuresOf(call, data.text);
    if (marked.length > 0) session.masks.marked.set(call.label, marked);
    if (data.ok) settle(session, call, accept(session, call, event));
    else settle(session, call, { text: say(session, 'error', { detail: data.text }), isError: true });
  },

  'agent.tool_returned_late'() {},

  'agent.tool_cancelled'(session, { data }) {
    const call = callOf(session, data.callId);
    const letter = openLetterOf(session, call);
    if (letter) letter.status = 'withdrawn';
    const why = call.pause?.awaits === 'result' ? 'stoppedInClient' : data.reason ? 'heldByReview' : 'stopped';
    settle(session, call, { text: say(session, why), isError: true });
  },

  'agent.tool_dead_lettered'(session, event) {
    const call = callOf(session, event.data.callId);
    call.status = 'dead';
    call.deadLetterId = event.data.deadLetterId;
    const { id: callId, tool, args } = call;
    const repeat = { idempotencyKey: idempotencyKeyOf(session, call), idempotent: specOf(call).idempotent };
    openLetter(session, event, { kind: 'tool', callId, tool, args, ...repeat, ...reviewOf(session, call) });
    if (!call.from || call.background) return;
    // The caller holds a request open, and a review may take days. So it is told now, and the call goes on in the background.
    const { reason, detail, deadLetterId } = event.data;
    const notice = outcomeNotice(session, call, deadLetterId);
    const text = say(session, reason === 'outcome_unknown' ? 'inDoubt' : 'inReview', { detail, notice });
    tallyOutcome(session, call, true, text);
    leaveTurn(session, call, { text, isError: true });
  },

  'agent.model_dead_lettered'(session, event) {
    const turn = turnOf(session);
    turn.deadLetterId = event.data.deadLetterId;
    turn.outage = undefined;
    enterPhase(turn, 'dead', event.seq);
    openLetter(session, event, { kind: 'model' });
  },

  'agent.retry_endorsed'(session, { data: { deadLetterId, actor, reason }, at }) {
    const letter = must(session.deadLetters.get(deadLetterId), deadLetterId);
    letter.approvals = [...(letter.approvals ?? []), { actor, at, reason }];
  },

  'agent.dead_letter_resolved'(session, { data: { deadLetterId, action, actor, reason, result }, at, seq }) {
    const letter = must(session.deadLetters.get(deadLetterId), deadLetterId);
    resolve(letter, { action, actor, at, reason, result });
    if (action !== 'retry') return;
    letter.approvals &&= [...letter.approvals, { actor, at, reason }];
    if (!letter.callId) {
      turnOf(session).fallbacks = {};
      return enterPhase(turnOf(session), 'act', seq);
    }
    Object.assign(callOf(session, letter.callId), { status: 'ready', cause: seq, failures: 0 } satisfies Partial<Call>);
  },
} satisfies Partial<Folds>;

/** Marks the figures of a calculation on masked values, because the result would give those values away. */
function figuresOf({ tool, restored }: Call, text: string) {
  const figures = tool === 'calculate' && restored ? [...text.matchAll(/\d+(?:[.,]\d+)*/g)] : [];
  return figures.map(({ 0: figure, index }) => ({ kind: 'AMOUNT', start: index, end: index + figure.length }));
}

/** A successful result becomes evidence, and can satisfy `requires`. */
function accept(session: Session, call: Call, { data, seq, at }: SessionEvent<'agent.tool_returned'>) {
  const { label, tool, args, proposalId, spec } = call;
  const reread = !spec && tool === 'read_result' ? session.evidence.get(String(args.label)) : undefined;
  const [start, end] = reread ? pageAt(reread.text, Number(args.offset)) : pageAt(data.text, 0);
  const page = { label: reread?.label ?? label, start, end };
  reread?.shown.add(reread.text.slice(start, end));
  const isHearsay = (spec && givesHearsay(spec)) || call.child?.grounded === false;
  const returned = data.source === 'person' ? 'supplied_result' : isHearsay ? 'input' : 'tool_result';
  const kind = spec ? !spec.handsTo && returned : builtInNamed(session.rulebook, tool)?.evidence;
  if (!kind) return { text: data.text, isError: false, page: reread && page };
  addEvidence(session, { label, kind, seq, tool, args }, data.text, call.madeBy ? '' : data.text.slice(start, end));
  if (!spec) return { text: resultPage(session, label, data.text, 0), isError: false, page };
  if (spec.tier !== 'read') session.stagesPassed.clear();
  else if (spec.stage && kind !== 'input') session.stagesPassed.add(spec.stage);
  noteStatements(session, call, data.facts ?? [], at);
  const earlier = session.succeeded.get(tool);
  if (earlier && !isHearsay) earlier.push(call);
  else if (!isHearsay) session.succeeded.set(tool, [call]);
  if (call.madeBy) return { text: data.text, isError: false };
  const edited = proposalId !== undefined && session.proposals.get(proposalId)?.revision !== 1;
  const notes = [
    edited && say(session, 'edited', { args: JSON.stringify(args) }),
    spec.inClient && say(session, 'clientSays'),
  ];
  return {
    text: [resultPage(session, label, data.text, 0), ...notes].filter(Boolean).join('\n'),
    isError: false,
    page,
  };
}

function openLetterOf(session: Session, { deadLetterId }: Call): DeadLetter | undefined {
  const letter = deadLetterId === undefined ? undefined : session.deadLetters.get(deadLetterId);
  return letter?.status === 'open' ? letter : undefined;
}

function resolve(letter: DeadLetter, resolution: DeadLetter['resolution']): void {
  letter.status = 'resolved';
  letter.resolution = resolution;
}

/**
 * Who may resolve a call's dead letter: whoever could approve the call. For an undo, one reviewer is enough, even one
 * who led to the proposal.
 */
function reviewOf(session: Session, call: Call): Partial<DeadLetter> {
  const { proposalId, undo } = call;
  if (undo) {
    const review = { ...(undo.review ?? specOf(call).review), quorum: 1, selfApproval: true };
    return { undoes: undo.undoneId, review, ledBy: [], approvals: [] };
  }
  if (!proposalId) return {};
  const { review, ledBy } = proposalOf(session, proposalId);
  return { proposalId, review, ledBy, approvals: [] };
}

function openLetter(
  session: Session,
  { data, at }: SessionEvent<'agent.tool_dead_lettered' | 'agent.model_dead_lettered'>,
  about: Pick<DeadLetter, 'kind'> & Partial<DeadLetter>,
): void {
  const { deadLetterId: id, reason, detail } = data;
  const sessionId = session.ref.id;
  session.deadLetters.set(id, {
    id,
    sessionId,
    subjectId: session.identity.subject?.id,
    ...about,
    reason,
    detail,
    status: 'open',
    resolution: null,
    createdAt: at,
  });
}
