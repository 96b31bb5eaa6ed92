import { Readable } from 'node:stream';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { SessionEvent } from '../core/events/index.ts';
import { draftOf } from '../core/rules/plan.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { DraftFrame } from '../core/types/resources.ts';
import { textOf } from '../core/types/transcript.ts';
import { positionQuery } from '../resources/requests.ts';
import { changesTo } from '../store/changes.ts';
import type { Store } from '../store/index.ts';
import { ifErased } from '../store/journal.ts';

const PAGE = 200;

export type KeepAlive = { type: 'keep-alive' };
export type Frame = SessionEvent | DraftFrame | KeepAlive;

/**
 * A session's events after `after`, until it closes. Those past `liveAfter` are live. While a reply is being written
 * its text comes as deltas, which add up to the text of the `agent.model_responded` that follows them unless a reset
 * intervenes.
 */
export async function* follow(
  store: Store,
  session: SessionRef,
  { after, liveAfter, resumed, signal }: { after: number; liveAfter: number; resumed: boolean; signal: AbortSignal },
): AsyncGenerator<Frame> {
  const look = () =>
    store.journal
      .withSession(session, liveAfter, (state) => ({
        seq: state.seq,
        closed: state.closed,
        draft: draftOf(state),
      }))
      .catch(ifErased((seq) => ({ seq, closed: true, draft: null })));
  let cursor = after;
  let shown: { draft: string; attempt: number; text: string } | null = null;
  // The client may hold part of a draft from its last connection. It gets the draft again from its start.
  if (resumed) yield { type: 'reset' };

  for await (const suspect of changesTo(store.changes, session.id, signal)) {
    const { seq, closed, draft } = await look();
    if (suspect) store.following.recheck(session, seq);
    while (cursor < seq) {
      for (const { event } of await store.following.events(session, cursor, Math.min(PAGE, seq - cursor))) {
        if (event.type === 'agent.model_responded' && event.seq > liveAfter && !event.erased) {
          yield* completeDraft(shown?.text ?? '', textOf(event.data.parts), event.data.turnId);
          shown = null;
        } else if (shown && (event.type === 'agent.model_failed' || event.type === 'agent.turn.completed')) {
          yield { type: 'reset' };
          shown = null;
        }
        yield event;
        cursor = event.seq;
      }
    }
    if (closed) return;
    if (suspect) yield { type: 'keep-alive' };
    if (!draft) continue;

    const known: { attempt: number; start: number } = { attempt: shown?.attempt ?? 0, start: shown?.text.length ?? 0 };
    for (const { attempt, start, text } of await store.deltas.read(session, draft.id, known)) {
      if (shown && (shown.attempt !== attempt || shown.draft !== draft.id)) {
        yield { type: 'reset' };
        shown = null;
      }
      shown ??= { draft: draft.id, attempt, text: '' };
      // A batch was lost. The finished reply fills the gap.
      if (start !== shown.text.length) break;
      shown.text += text;
      yield { type: 'delta', turnId: draft.turnId, text };
    }
  }
}

function* completeDraft(shown: string, whole: string, turnId: string): Generator<DraftFrame> {
  const continues = whole.startsWith(shown);
  if (!continues) yield { type: 'reset' };
  const text = continues ? whole.slice(shown.length) : whole;
  if (text) yield { type: 'delta', turnId, text };
}

export const streamHeaders = z.looseObject({
  'last-event-id': positionQuery.shape.cursor.describe('Resumes a stream. It overrides the cursor'),
});

type AnyFrame = { type: string; seq?: number };

/** Answers with server-sent events. Nothing more is sent once `signal` aborts, not even a backlog. */
export function sendStream(reply: FastifyReply, frames: AsyncIterable<AnyFrame>, signal: AbortSignal, ending = '') {
  async function* encode(): AsyncGenerator<string> {
    yield 'retry: 1000\n\n';
    for await (const frame of frames) {
      if (signal.aborted) return;
      yield toServerSentEvent(frame);
    }
    if (ending && !signal.aborted) yield `data: ${ending}\n\n`;
  }
  return reply
    .headers({ 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' })
    .send(Readable.from(encode()));
}

function toServerSentEvent(frame: AnyFrame): string {
  if (frame.type === 'keep-alive') return ':\n\n';
  const id = 'seq' in frame ? `id: ${frame.seq}\n` : '';
  return `${id}event: ${frame.type}\ndata: ${JSON.stringify(frame)}\n\n`;
}
