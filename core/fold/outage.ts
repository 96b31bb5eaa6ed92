import { sha256 } from '../../values/digest.ts';
import type { Folds } from '../session/rulebook.ts';
import { must, turnOf } from '../session/state.ts';
import { pauseAfterBilledMs, pauseMs } from '../types/outage.ts';
import { enterPhase } from './phase.ts';

export const outageFolds = {
  'agent.model_waiting'(session, { data: { tier, model, cause, until }, at, seq }) {
    const turn = turnOf(session);
    const { isBilled, retryAfterMs } = must(turn.lastFailure, 'failure');
    const { since = at, billedTries: before = 0 } = turn.outage ?? {};
    // Billed tries lengthen the pause, but only those made since the wait began.
    const billedTries = before + Number(isBilled && turn.outage !== undefined);
    const luck = Number.parseInt(sha256(`${session.ref.id} ${seq}`).slice(0, 4), 16) / 0xffff;
    const pause =
      billedTries > before ? pauseAfterBilledMs(billedTries) : pauseMs(Date.parse(at) - Date.parse(since), luck);
    const retryAt = Math.min(Date.parse(at) + Math.max(pause, retryAfterMs ?? 0), Date.parse(until));
    turn.outage = { tier, model, cause, since, until, retryAt, billedTries };
    enterPhase(turn, 'waiting', seq);
  },

  'agent.model_resumed'(session, { data: { choice }, seq }) {
    const turn = turnOf(session);
    const outage = must(turn.outage, 'outage');
    turn.fallbacks[outage.tier] = outage.allowed = choice;
    if (turn.judging) enterPhase(turn, 'judge', seq);
    else enterPhase(turn, 'act', seq);
  },
} satisfies Partial<Folds>;
