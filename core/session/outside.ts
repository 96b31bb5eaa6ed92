// Calls that come from outside the session: a client's, or an external loop's.
import { LIMITS } from '../../values/limits.ts';
import type { Call } from './call.ts';
import type { Session } from './state.ts';

/** The id of the call that the event at `seq` brings. */
export const callIdAt = (seq: number) => `call_${seq}_0`;
export const nextCallId = ({ seq }: Session) => callIdAt(seq + 1);

/** What the caller is told: the result, or that the call goes on without its turn. Undefined until there is one. */
export const answerTo = ({ interim, result }: Call) => interim ?? result;

/** The `seq` at which an external loop's open run started. Null once the run may make no more calls. */
export function openRunOf({ turn }: Session): number | null {
  return turn?.phase === 'act' && !turn.stopping ? (turn.run ?? null) : null;
}

/** Whether a client has been quiet for long enough that the caps and the breakers of a turn start over. */
export function pausedBefore({ turn, activeAt }: Session, at: string): boolean {
  return !turn && Date.parse(at) - Date.parse(activeAt.at) >= LIMITS.clientPauseMs;
}
