import { onTestFinished as onCurrentTestFinished } from 'vitest';
import type { Client, DraftFrame, EventType, SessionEvent } from '../../client/index.ts';
import { until } from './waiting.ts';

interface Options {
  after?: number;
  /** A concurrent test must pass its own. */
  onTestFinished?: typeof onCurrentTestFinished;
}

/** Follows a session's stream as a chat window would, until the test ends. */
export function watch(client: Client, id: string, { after, onTestFinished = onCurrentTestFinished }: Options = {}) {
  const frames: (SessionEvent | DraftFrame)[] = [];
  const reader = new AbortController();
  const ended = (async () => {
    for await (const frame of client.sessions.stream(id, { after, signal: reader.signal })) frames.push(frame);
  })();
  const leave = () => {
    reader.abort();
    return ended;
  };
  onTestFinished(leave);
  const drafts = () => frames.filter((frame): frame is DraftFrame => !('seq' in frame));

  return {
    ended,
    leave,
    drafts,
    events: () => frames.filter((frame) => 'seq' in frame),
    /** The deltas since the last reset. */
    text: () => drafts().reduce((text, frame) => (frame.type === 'reset' ? '' : text + frame.text), ''),
    sees: (type: EventType) => until(() => frames.some((frame) => frame.type === type)),
  };
}
