import type { Turn } from '../session/state.ts';

export function enterPhase(turn: Turn, phase: Turn['phase'], cause: number): void {
  turn.phase = phase;
  turn.cause = cause;
  turn.failures = 0;
  turn.retryAfterMs = null;
}

/** Hands the turn to whatever does its thinking. */
export function enterAct(turn: Turn, cause: number): void {
  enterPhase(turn, turn.guest ? 'guest' : 'model', cause);
}
