import { tokensOf } from '../compaction.ts';
import { aboutActor, summarised } from '../prompt.ts';
import { type Session, turnOf } from '../state.ts';
import type { Message } from '../transcript.ts';
import type { Folds } from './index.ts';
import { addUsage, enterPhase, withoutThinking } from './turns.ts';

/** Brings the estimate of the transcript's size up to date with the messages that were appended. */
export function countTokens({ context, messages }: Session): void {
  for (; context.counted < messages.length; context.counted++)
    context.tokens += tokensOf(messages[context.counted] as Message);
}

export const contextFolds = {
  'agent.context_compacted'(session, { data, seq }) {
    const turn = turnOf(session);
    addUsage(session, data);
    const kept = session.messages.slice(data.cut).map(withoutThinking);
    // The request at hand is kept word for word.
    const input = turn.message && !kept.includes(turn.message) ? [turn.message] : [];
    const about = session.forActor ? `\n${aboutActor(session.forActor)}` : '';
    session.messages = [{ role: 'user', text: summarised(data.summary) + about }, ...input, ...kept];
    session.context = { tokens: 0, counted: 0, unaccounted: 0, overflowed: false, compactedAt: seq };
    session.primed.clear();
    // Results that are no longer shown may rightly be fetched again.
    turn.tally.repeats.clear();
    enterPhase(turn, 'model', seq);
  },
} satisfies Partial<Folds>;
