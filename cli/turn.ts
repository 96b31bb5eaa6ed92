import type { NewSession, SessionView } from '../client/index.ts';
import { EXIT, type ExitCode } from './failure.ts';

/** Names a session to go on with, or describes a new one. */
export type SessionOptions = Pick<NewSession, 'agent' | 'audience' | 'subject' | 'metadata' | 'timeZone'> & {
  session?: string;
};

export function isTurnOpen({ turn }: SessionView): boolean {
  return turn?.state === 'open' || turn?.state === 'queued';
}

/** How the latest turn went, for a session that is not working on it. */
export function exitCodeOf(session: SessionView): ExitCode {
  const { turn, reply, escalationId, pendingProposals, pendingInputs, openDeadLetters } = session;
  if (isTurnOpen(session)) return EXIT.waiting;
  if (turn?.state === 'failed' || turn?.state === 'stopped') return EXIT.failed;
  if (turn?.state === 'cut_short') return EXIT.cutShort;
  if (turn?.state === 'replied' && !reply?.verified) return EXIT.unverified;
  // These can outlast a turn: a hand-over, and a call that goes on in the background.
  const waits = pendingProposals.length + pendingInputs.length + openDeadLetters.length;
  return escalationId || waits > 0 ? EXIT.waiting : EXIT.ok;
}
