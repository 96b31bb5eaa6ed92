import type { EventData } from '../../core/events/index.ts';
import { OVERHEAD } from '../../core/prompt/model-request.ts';
import { fallBack } from '../../core/rules/escalation.ts';
import { startWaiting, waitFor } from '../../core/rules/failures.ts';
import { verify } from '../../core/rules/verify.ts';
import type { Driver } from '../../core/session/driver.ts';
import type { Consequences } from '../../core/session/rulebook.ts';
import { manifestOf, must, nextId, type Session, turnOf } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import { LIMITS } from '../../values/limits.ts';
import type { Chat } from './chat/conversation.ts';
import { itemsOf, neutralRequest, relayedBody } from './chat/conversation.ts';
import { noteGuestReply } from './chat/fold.ts';
import { maskChat, unmaskedChat } from './chat/masking.ts';
import { limitOf } from './chat/request.ts';
import { chatOf, guestOf, guestPolicyOf } from './state.ts';

export const GUEST_DRIVER: Driver = {
  /** A stop ends the guest at once, even if the turn must wait for an effect. */
  steps(session, { stopping, cause }) {
    if (stopping) return [];
    const { runtime, timeoutMs } = guestPolicyOf(session);
    const { retryAt: notBefore } = guestOf(session).runs;
    return [
      { id: `guest-${cause}`, kind: 'guest', lane: 'queued', summary: `ACT: guest ${runtime}`, timeoutMs, notBefore },
    ];
  },
  limitReached: (_, { tally }) => (tally.refusedInARow >= LIMITS.refusedCallsInARow ? 'repeated_refusals' : undefined),
  unmasked: unmaskedChat,
  mask: maskChat,
  request(session, { bypass, maxOutputTokens = Infinity }) {
    const chat = chatOf(session);
    const limit = Math.min(maxOutputTokens, limitOf(chat.settings));
    const request = neutralRequest(chat, bypass ? undefined : manifestOf(session).maskingNote);
    return { ...request, maxOutputTokens: Number.isFinite(limit) ? limit : undefined };
  },
  mostInputTokens: (session, origin) => mostOfChat(chatOf(session), origin),
  noteReply: (session, reply, attempt) => noteGuestReply(session, reply, attempt !== null && !attempt.data.bypass),
  loop: {
    runtime: (session) => guestPolicyOf(session).runtime,
    replayNote: "The guest's inner loop was not re-run: its calls, replies and snapshots are taken from the record",
    lastWritten: (session) => chatOf(session).lastWritten,
    relayedBody: (session, changes) => relayedBody(chatOf(session), changes),
    abandon(session, { mayPass, detail }) {
      const { id: turnId, run } = turnOf(session);
      const code = mayPass ? 'model_unavailable' : 'model_refused';
      return { type: 'agent.guest_failed', data: { turnId, run: must(run, 'run'), durationMs: 0, code, detail } };
    },
    failureIn: ({ type, data }) => (type === 'agent.guest_failed' ? { kind: 'guest_failed', ...data } : undefined),
    conclude,
  },
};

function mostOfChat(chat: Chat, origin: string): number {
  const counted = chat.lastCount?.origin === origin ? chat.lastCount : undefined;
  const uncounted = itemsOf(chat).slice(counted?.items);
  const settings = Buffer.byteLength(JSON.stringify(chat.settings));
  return uncounted.reduce(
    (sum, { bytes }) => sum + bytes + OVERHEAD.part,
    settings + (counted?.tokens ?? OVERHEAD.request),
  );
}

function* conclude(session: Session, turn: Turn): Consequences {
  const { ended } = guestOf(session).runs;
  if (turn.phase !== 'tools' || !ended) return;
  if (ended.type === 'agent.guest_failed') return yield* afterFailure(session, turn, ended.data);
  yield* verify(session);
}

/** A guest starts again from its last snapshot, which knows nothing of what it has done since. */
function* afterFailure(
  session: Session,
  { id: turnId, tally }: Turn,
  { code, detail }: EventData<'agent.guest_failed'>,
): Consequences {
  if (code === 'iteration_limit') {
    yield* fallBack(session, 'failed');
    return yield { type: 'agent.turn.completed', data: { turnId, outcome: 'failed', failure: 'step_limit' } };
  }
  const { runtime, retry } = guestPolicyOf(session);
  const hasActed = tally.writes > 0;
  const isTransient = code === 'crashed' || code === 'interrupted';
  if (isTransient && !hasActed && guestOf(session).runs.failedInARow < retry.attempts)
    return yield { type: 'agent.guest_retried', data: { turnId } };
  const waiting = code === 'model_unavailable' && !hasActed && waitFor(session);
  if (waiting) return yield* startWaiting(session, waiting);
  const warning = hasActed ? 'It has written or proposed in this turn, and could do so again if retried. ' : '';
  yield {
    type: 'agent.model_dead_lettered',
    data: {
      deadLetterId: nextId(session, 'letter'),
      reason: hasActed
        ? 'outcome_unknown'
        : isTransient || code === 'model_unavailable'
          ? 'retries_exhausted'
          : 'permanent_failure',
      detail: `${warning}guest/${runtime} (${code}): ${detail}`,
    },
  };
  yield* fallBack(session, 'failed');
}
