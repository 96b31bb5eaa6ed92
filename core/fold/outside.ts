// Calls from outside, and the runs of a guest.

import type { SessionEvent } from '../events/index.ts';
import { placeholdersIn } from '../prompt/masked-transcript.ts';
import { type Call, manifestOf, must, type Session, turnOf } from '../session/state.ts';
import { backoffMs } from '../types/retry.ts';
import { say } from '../wording/index.ts';
import { settleAttempt } from './attempts.ts';
import type { Folds } from './index.ts';
import { enterPhase } from './phase.ts';

const guestOf = (session: Session) => must(turnOf(session).guest, 'guest');
const policyOf = (session: Session) => must(manifestOf(session).guest, 'guest');

function endRun(session: Session, event: SessionEvent<'agent.guest_responded' | 'agent.guest_failed'>) {
  settleAttempt(session, event.at);
  enterPhase(turnOf(session), 'tools', event.seq);
  return Object.assign(guestOf(session), { run: null, ended: event, retryAt: undefined });
}

export const outsideFolds = {
  'agent.call_received'(session, { data, seq }, manifests) {
    const { callId: id, name, actor, check, traceparent } = data;
    const from = data.run === undefined ? 'client' : 'guest';
    const unread = { status: 'new', turnId: '', tool: '', label: '', args: {}, failures: 0 } as const;
    const call: Call = { ...unread, id, from, wire: { id, name }, cause: seq };
    if (from === 'guest' && placeholdersIn(session, session.chat.lastWritten).length > 0) call.restored = true;
    session.calls.set(id, call);
    const manifest = manifests(data.manifestId);
    session.inbox.push({ call, actor, arguments: data.arguments, check, manifest, traceparent });
  },

  'agent.call_taken'(session) {
    const turn = turnOf(session);
    const { call, actor, manifest } = must(session.inbox.shift(), 'waiting call');
    // A client's turn has no PRIME to adopt the configuration.
    if (!turn.guest) session.manifest = manifest;
    if (turn.round.every(({ status }) => status === 'settled')) turn.round = [];
    session.directors.add(actor);
    call.turnId = turn.id;
    turn.round.push(call);
    turn.calls.push(call);
  },

  'agent.calls_dropped'(session) {
    for (const { call } of session.inbox.splice(0)) {
      call.status = 'settled';
      call.result = { text: say(session, 'dropped'), isError: true };
    }
  },

  'agent.guest_started'(session, { seq }) {
    guestOf(session).run = seq;
  },

  'agent.guest_responded'(session, event) {
    const { text, snapshot, output, blocked } = event.data;
    const { runtime } = policyOf(session);
    endRun(session, event).failedRuns = 0;
    session.guestSnapshot = { runtime, state: snapshot, knownCalls: session.calls.size };
    turnOf(session).draft = { parts: [{ type: 'text', text }], stop: 'complete', output, blocked, verdicts: new Map() };
    const parts = [{ type: 'text' as const, text: text.trim() || say(session, 'guestSilent') }];
    session.messages.push({ role: 'assistant', origin: `guest/${runtime}`, parts });
  },

  'agent.guest_failed'(session, event) {
    endRun(session, event).failedRuns += 1;
  },

  'agent.guest_retried'(session, { at, seq }) {
    const guest = guestOf(session);
    guest.retryAt = Date.parse(at) + backoffMs(policyOf(session).retry, guest.failedRuns);
    enterPhase(turnOf(session), 'guest', seq);
  },
} satisfies Partial<Folds>;
