import type { Preparation } from '../session/driver.ts';
import { driverOf } from '../session/rulebook.ts';
import type { Session } from '../session/state.ts';
import { manifestOf, turnOf } from '../session/state.ts';
import type { Turn } from '../session/turn.ts';
export function enterPhase(turn: Turn, phase: Turn['phase'], cause: number): void {
  turn.phase = phase;
  turn.cause = cause;
  turn.failures = 0;
  turn.retryAfterMs = null;
}

/** Hands a turn whose input is ready to the driver that its manifest names. */
export function startActing(session: Session, cause: number): void {
  const turn = turnOf(session);
  turn.preparation = undefined;
  turn.driver = driverOf(session.rulebook, manifestOf(session));
  enterPhase(turn, 'act', cause);
}

/** Keeps a turn that has just been primed from acting, until `startActing`. Meanwhile it has the native transcript. */
export function startPreparing(session: Session, preparation: Preparation, cause: number): void {
  const turn = turnOf(session);
  turn.preparation = preparation;
  turn.driver = session.rulebook.nativeDriver;
  enterPhase(turn, 'prepare', cause);
}
