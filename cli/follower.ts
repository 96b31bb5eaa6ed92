import type { Client, DraftFrame, SessionEvent, SessionView } from '../client/index.ts';
import { isAtWork } from '../client/run.ts';

export type Frame = SessionEvent | DraftFrame;

export interface Follower {
  readonly sessionId: string;
  /** Shows frames until the session has nothing to do without a person, and gives its state at that point. */
  catchUp(): Promise<SessionView>;
  /** Resolves when there is a frame to show, as when someone else has decided a proposal. It never rejects. */
  stirred(): Promise<void>;
  /** Shows that frame. False if the stream has ended. */
  showNext(): Promise<boolean>;
  stop(): void;
}

/** Follows a session from its first event. Frames are printed only on request, so they never interrupt a prompt. */
export function follow(client: Client, sessionId: string, show: (frame: Frame) => void): Follower {
  const stopping = new AbortController();
  const frames = client.sessions.stream(sessionId, { signal: stopping.signal });
  let shownSeq = 0;
  let upcoming: ReturnType<typeof frames.next> | undefined;
  const peek = () => {
    upcoming ??= frames.next();
    return upcoming;
  };

  async function showNext(): Promise<boolean> {
    const next = await peek();
    if (next.done) return false;
    upcoming = undefined;
    show(next.value);
    if ('seq' in next.value) shownSeq = next.value.seq;
    return true;
  }

  return {
    sessionId,
    showNext,
    async catchUp() {
      for (;;) {
        const session = await client.sessions.get(sessionId);
        const working = isAtWork(session);
        const target = working ? session.seq + 1 : session.seq;
        while (shownSeq < target) if (!(await showNext())) return session;
        if (!working) return session;
      }
    },
    stirred: () =>
      new Promise((resolve) => {
        peek().then(
          ({ done }) => done || resolve(),
          () => resolve(),
        );
      }),
    stop: () => stopping.abort(),
  };
}
