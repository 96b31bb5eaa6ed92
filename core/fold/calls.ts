import type { SessionEvent } from '../events.ts';
import { resultPage } from '../prompt.ts';
import type { DeadLetter } from '../resources.ts';
import { isBuiltIn } from '../rules/built-ins.ts';
import { type Call, callOf, idempotencyKeyOf, must, type Session, turnOf } from '../state.ts';
import type { Folds } from './index.ts';
import { addEvidence } from './pool.ts';
import { enterPhase } from './turns.ts';

/** Gives a call its result. The last result of a round puts them all in the transcript, in call order. */
export function settle(session: Session, call: Call, result: NonNullable<Call['result']>): void {
  call.status = 'settled';
  call.result = result;
  const turn = turnOf(session);
  if (turn.round.some(({ status }) => status !== 'settled')) return;
  for (const { wire, result } of turn.round) {
    const { text, isError } = must(result, 'result');
    session.messages.push({ role: 'tool', callId: wire.id, name: wire.name, text, isError });
  }
  turn.refusedRounds = turn.round.every(({ result }) => result?.refused) ? turn.refusedRounds + 1 : 0;
  enterPhase(turn, 'model', session.seq);
}

export const callFolds = {
  'agent.tool_refused'(session, { data }) {
    const text = `Refused (${data.code}): ${data.detail}`;
    settle(session, callOf(session, data.callId), { text, isError: true, refused: true });
  },

  'agent.tool_called'(session, { data: { callId, tool, label, args, raw }, seq }) {
    const call = callOf(session, callId);
    if (call.status === 'new') session.labelsUsed += 1;
    Object.assign(call, { status: 'ready', tool, label, args, raw, cause: seq } satisfies Partial<Call>);
    session.usage.toolCalls += 1;
  },

  'agent.effect_started'(session, { data, at }) {
    Object.assign(callOf(session, data.callId), { status: 'started', startedAt: at } satisfies Partial<Call>);
  },

  'agent.tool_failed'(session, { data }) {
    const call = callOf(session, data.callId);
    call.failures += 1;
    if (!data.outcomeUnknown) call.status = 'ready';
  },

  'agent.tool_returned'(session, event) {
    const { data, at } = event;
    const call = callOf(session, data.callId);
    const letter = openLetterOf(session, call);
    if (letter) resolve(letter, { action: 'late_outcome', actor: null, at });
    settle(session, call, data.ok ? accept(session, call, event) : { text: `Error: ${data.text}`, isError: true });
  },

  'agent.tool_returned_late'() {},

  'agent.tool_cancelled'(session, { data }) {
    const call = callOf(session, data.callId);
    const letter = openLetterOf(session, call);
    if (letter) letter.status = 'withdrawn';
    settle(session, call, { text: 'Cancelled: a person stopped the turn.', isError: true });
  },

  'agent.tool_dead_lettered'(session, event) {
    const call = callOf(session, event.data.callId);
    call.status = 'dead';
    call.deadLetterId = event.data.deadLetterId;
    const { id: callId, tool, args } = call;
    openLetter(session, event, { kind: 'tool', callId, tool, args, idempotencyKey: idempotencyKeyOf(session, call) });
  },

  'agent.model_dead_lettered'(session, event) {
    const turn = turnOf(session);
    turn.deadLetterId = event.data.deadLetterId;
    enterPhase(turn, 'dead', event.seq);
    openLetter(session, event, { kind: 'model' });
  },

  'agent.dead_letter_resolved'(session, { data: { deadLetterId, action, actor }, at, seq }) {
    const letter = must(session.deadLetters.get(deadLetterId), deadLetterId);
    resolve(letter, { action, actor, at });
    if (action !== 'retry') return;
    if (!letter.callId) return enterPhase(turnOf(session), 'model', seq);
    Object.assign(callOf(session, letter.callId), { status: 'ready', cause: seq, failures: 0 } satisfies Partial<Call>);
  },
} satisfies Partial<Folds>;

/** A successful result becomes evidence, and can satisfy `requires`. */
function accept(session: Session, call: Call, { data, seq }: SessionEvent<'agent.tool_returned'>) {
  const { label, tool, args, proposalId } = call;
  if (isBuiltIn(tool)) return { text: data.text, isError: false };
  addEvidence(
    session,
    { label, kind: data.source === 'person' ? 'supplied_result' : 'tool_result', seq, tool, args },
    data.text,
  );
  const earlier = session.succeeded.get(tool);
  if (earlier) earlier.push(call);
  else session.succeeded.set(tool, [call]);
  const edited = proposalId !== undefined && session.proposals.get(proposalId)?.revision !== 1;
  const note = edited ? `\n(The reviewer changed the arguments to ${JSON.stringify(args)}.)` : '';
  return { text: resultPage(label, data.text, 0) + note, isError: false };
}

function openLetterOf(session: Session, { deadLetterId }: Call): DeadLetter | undefined {
  const letter = deadLetterId === undefined ? undefined : session.deadLetters.get(deadLetterId);
  return letter?.status === 'open' ? letter : undefined;
}

function resolve(letter: DeadLetter, resolution: DeadLetter['resolution']): void {
  letter.status = 'resolved';
  letter.resolution = resolution;
}

function openLetter(
  session: Session,
  { data, at }: SessionEvent<'agent.tool_dead_lettered' | 'agent.model_dead_lettered'>,
  about: Pick<DeadLetter, 'kind' | 'callId' | 'tool' | 'args' | 'idempotencyKey'>,
): void {
  const { deadLetterId: id, reason, detail } = data;
  const sessionId = session.ref.id;
  session.deadLetters.set(id, {
    id,
    sessionId,
    ...about,
    reason,
    detail,
    status: 'open',
    resolution: null,
    createdAt: at,
  });
}
