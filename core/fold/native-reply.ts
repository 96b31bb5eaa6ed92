// A reply of the native model joins the transcript, and its calls become the turn's round.

import { parseJsonObject } from '../../values/json.ts';
import { quoteLongNumbers } from '../../values/numbers.ts';
import type { Call } from '../session/call.ts';
import type { Driver } from '../session/driver.ts';
import { type Session, turnOf } from '../session/state.ts';
import { type CallPart, originOf, type Part, PORTABLE_ID, portableName } from '../types/transcript.ts';
import { enterPhase } from './phase.ts';

export const noteNativeReply: Driver['noteReply'] = (session, { data, seq }, attempt) => {
  const turn = turnOf(session);
  const wasMasked = attempt !== null && !attempt.data.bypass;
  // Thinking is signed for the text that was sent, so it is dropped if this release renders that text differently.
  const keepsThinking = !session.unfitRequests.has(attempt?.seq ?? 0);
  session.budget.lastCount = data.charged
    ? { origin: originOf(data), messages: session.messages.length, tokens: data.charged.tokens }
    : null;
  session.context.unaccounted = (data.usage?.inputTokens ?? 0) - session.context.tokens;
  session.context.overflowed = false;
  turn.round = [];
  turn.mustCall = undefined;
  const kept = data.parts.flatMap((part, index): [real: Part, written: Part][] => {
    const text = data.written?.[index];
    if (part.type === 'opaque') return keepsThinking ? [[part, part]] : [];
    if (part.type === 'text') return part.text.trim() ? [[part, { ...part, text: text ?? part.text }]] : [];
    const isRestored = text !== undefined && text !== part.arguments;
    const call = openCall(session, part, seq, isRestored);
    return [[call, isRestored ? { ...call, arguments: text } : call]];
  });
  if (kept.some(([part]) => part.type !== 'opaque')) {
    const message = { role: 'assistant' as const, origin: originOf(data), parts: kept.map(([real]) => real) };
    session.messages.push(message);
    if (wasMasked) session.masks.written.set(message, { ...message, parts: kept.map(([, written]) => written) });
  }
  const { parts, stop, output, blocked, unrestored } = data;
  turn.draft = { parts, stop, output, blocked, unrestored, verdicts: new Map() };
  enterPhase(turn, turn.round.length > 0 ? 'tools' : data.stop === 'paused' ? 'act' : 'verify', seq);
};

/** Opens a call, and gives the part that stands for it in the transcript: one that any provider accepts. */
export function openCall(session: Session, part: CallPart, seq: number, restored: boolean): CallPart {
  const turn = turnOf(session);
  const id = `call_${seq}_${turn.round.length}`;
  let wireId = PORTABLE_ID.test(part.id) ? part.id : id;
  for (let tries = 0; session.wireIds.has(wireId); tries++) wireId = `${id}_${tries}`;
  session.wireIds.add(wireId);
  const name = portableName(part.name);
  const call: Call = {
    id,
    turnId: turn.id,
    wire: { id: wireId, name },
    status: 'new',
    tool: '',
    label: '',
    args: {},
    cause: seq,
    failures: 0,
    ...(restored && { restored }),
  };
  session.calls.set(id, call);
  turn.round.push(call);
  turn.calls.push(call);
  const isObject = part.arguments.trim() !== '' && parseJsonObject(quoteLongNumbers(part.arguments)).ok;
  return { ...part, id: wireId, name, arguments: isObject ? part.arguments : '{}' };
}
