import { tokensOf } from '../compaction.ts';
import { aboutActor, summarised } from '../prompt.ts';
import { type Session, turnOf } from '../state.ts';
import type { Message } from '../transcript.ts';
import { noteAnswer, noteVersion } from './attempts.ts';
import type { Folds } from './index.ts';
import { enterPhase } from './phase.ts';
import { startPrefix } from './privacy.ts';

/** Brings the estimate of the transcript's size up to date with the messages that were appended. */
export function countTokens({ context, messages }: Session): void {
  for (; context.counted < messages.length; context.counted++)
    context.tokens += tokensOf(messages[context.counted] as Message);
}

export const contextFolds = {
  'agent.context_compacted'(session, event) {
    const turn = turnOf(session);
    const { data, seq } = event;
    noteAnswer(session, event);
    noteVersion(session, event);
    const kept = session.messages.slice(data.cut);
    // The request at hand is kept word for word.
    const input = turn.message && !kept.includes(turn.message) ? [turn.message] : [];
    const about: Message[] = session.forActor ? [{ role: 'user', text: aboutActor(session.forActor) }] : [];
    const summary: Message = { role: 'user', text: summarised(data.summary) };
    if (data.written) session.masks.written.set(summary, { role: 'user', text: summarised(data.written) });
    startPrefix(session, [summary, ...about, ...input, ...kept]);
    session.context = { tokens: 0, counted: 0, unaccounted: 0, overflowed: false, compactedAt: seq };
    session.primed.clear();
    // Results that are no longer shown may rightly be fetched again.
    turn.tally.repeats.clear();
    enterPhase(turn, 'model', seq);
  },
} satisfies Partial<Folds>;
