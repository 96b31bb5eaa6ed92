import type { NewSession, SessionView } from '../client/index.ts';
import { EXIT, type ExitCode } from './failure.ts';

/** Names a session to go on with, or describes a new one. */
export type SessionOptions = Pick<NewSession, 'agent' | 'subject' | 'metadata'> & { session?: string };

export function isTurnOpen({ turn }: SessionView): boolean {
  return turn?.state === 'open' || turn?.state === 'queued';
}

/** How the latest turn went, for a session that is not working on it. */
export function exitCodeOf(session: SessionView): ExitCode {
  if (!session.turn) return EXIT.ok;
  if (isTurnOpen(session)) return EXIT.waiting;
  if (session.turn.state !== 'replied') return EXIT.failed;
  return session.reply?.verified ? EXIT.ok : EXIT.unverified;
}
