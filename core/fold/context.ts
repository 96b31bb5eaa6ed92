import { sha256 } from '../../values/digest.ts';
import { tokensOf } from '../prompt/compaction.ts';
import { aboutActor } from '../prompt/text.ts';
import { startPrefix } from '../session/masks.ts';
import type { Folds } from '../session/rulebook.ts';
import { type Session, turnOf } from '../session/state.ts';
import { type Message, textsOf } from '../types/transcript.ts';
import { say } from '../wording/index.ts';
import { noteAnswer, noteVersion } from './attempts.ts';
import { enterPhase } from './phase.ts';

/** Brings the transcript's estimated size, and its digest, up to date with the messages that were appended. */
export function noteAppended({ context, messages }: Session): void {
  for (; context.counted < messages.length; context.counted++) {
    const message = messages[context.counted] as Message;
    context.beforeLast = { tokens: context.tokens, digest: context.digest };
    context.tokens += tokensOf(message);
    context.digest = sha256(context.digest + message.role + textsOf(message).join('\0'));
  }
}

/** Removes the model's latest message from the transcript. No request has included it, so the prompt only grows. */
export function retract(session: Session): void {
  const { messages, context, budget } = session;
  if (messages.at(-1)?.role !== 'assistant') return;
  messages.pop();
  Object.assign(context, context.beforeLast, { counted: messages.length });
  budget.lastCount = null;
}

/** Puts other messages in the transcript's place. */
export function restartFrom(session: Session, messages: Message[], compactedAt = session.context.compactedAt): void {
  startPrefix(session, messages);
  session.context = { tokens: 0, counted: 0, unaccounted: 0, overflowed: false, compactedAt, digest: '' };
}

export const contextFolds = {
  'agent.turn.withdrawn'(session, { data: { effects } }) {
    const { message, label, calls } = turnOf(session);
    const start = message ? session.messages.indexOf(message) : -1;
    if (start < 0) return;
    const ran = effects.length > 0 ? ` ${say(session, 'withdrawnEffects', { tools: effects.join(', ') })}` : '';
    restartFrom(session, [
      ...session.messages.slice(0, start),
      { role: 'user', text: say(session, 'withdrawn') + ran },
    ]);
    for (const each of [label, ...calls.map((call) => call.label)]) {
      const item = session.evidence.get(each ?? '');
      if (item) item.isGuidance = true;
    }
  },

  'agent.context_compacted'(session, event) {
    const turn = turnOf(session);
    const { data, seq } = event;
    noteAnswer(session, event);
    noteVersion(session, event);
    const kept = session.messages.slice(data.cut);
    // The request at hand is kept word for word.
    const input = turn.message && !kept.includes(turn.message) ? [turn.message] : [];
    const about: Message[] = session.forActor ? [{ role: 'user', text: aboutActor(session, session.forActor) }] : [];
    const summarised = (text: string): Message => ({
      role: 'user',
      text: say(session, 'summary', { summary: JSON.stringify(text) }),
    });
    const summary = summarised(data.summary);
    if (data.written) session.masks.written.set(summary, summarised(data.written));
    restartFrom(session, [summary, ...about, ...input, ...kept], seq);
    session.primed.clear();
    // Results that are no longer shown may rightly be fetched again.
    turn.tally.repeats.clear();
    enterPhase(turn, 'act', seq);
  },
} satisfies Partial<Folds>;
