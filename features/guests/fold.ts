import type { SessionEvent } from '../../core/events/index.ts';
import { settleAttempt } from '../../core/fold/attempts.ts';
import { enterPhase } from '../../core/fold/phase.ts';
import type { Folds } from '../../core/session/rulebook.ts';
import type { Session } from '../../core/session/state.ts';
import { turnOf } from '../../core/session/state.ts';
import { backoffMs } from '../../core/types/retry.ts';
import { guestOf, guestPolicyOf } from './state.ts';
import { say } from './wording.ts';

function endRun(session: Session, ended: SessionEvent<'agent.guest_responded' | 'agent.guest_failed'>): void {
  const [turn, guest] = [turnOf(session), guestOf(session)];
  settleAttempt(session, ended.at);
  enterPhase(turn, 'tools', ended.seq);
  turn.run = undefined;
  guest.runs = { ended, failedInARow: ended.type === 'agent.guest_failed' ? guest.runs.failedInARow + 1 : 0 };
}

export const runFolds = {
  'agent.turn.started'(session) {
    guestOf(session).runs = { failedInARow: 0 };
  },

  'agent.guest_started'(session, { seq }) {
    turnOf(session).run = seq;
  },

  'agent.guest_responded'(session, event) {
    const { text, snapshot: state, output, blocked } = event.data;
    const { runtime } = guestPolicyOf(session);
    endRun(session, event);
    guestOf(session).snapshot = { runtime, state, knownCalls: session.calls.size };
    turnOf(session).draft = { parts: [{ type: 'text', text }], stop: 'complete', output, blocked, verdicts: new Map() };
    const parts = [{ type: 'text' as const, text: text.trim() || say(session, 'guestSilent') }];
    session.messages.push({ role: 'assistant', origin: `guest/${runtime}`, parts });
  },

  'agent.guest_failed': endRun,

  'agent.guest_retried'(session, { at, seq }) {
    const { runs } = guestOf(session);
    runs.retryAt = Date.parse(at) + backoffMs(guestPolicyOf(session).retry, runs.failedInARow);
    enterPhase(turnOf(session), 'act', seq);
  },
} satisfies Partial<Folds>;
