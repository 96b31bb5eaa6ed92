import type { SessionEvent } from '../../core/events/index.ts';
import { slice } from '../../core/session/rulebook.ts';
import { manifestOf, must, type Session } from '../../core/session/state.ts';
import type { Json } from '../../values/json.ts';
import type { Chat } from './chat/conversation.ts';
import { newChat } from './chat/conversation.ts';
import type { GuestPolicy } from './contract.ts';

interface Runs {
  /** How the last run ended. It is judged once its calls have settled. */
  ended?: SessionEvent<'agent.guest_responded' | 'agent.guest_failed'>;
  failedInARow: number;
  /** Epoch milliseconds before which it does not run again. */
  retryAt?: number;
}

interface GuestState {
  /** Of the open turn. */
  runs: Runs;
  /** What the last run left for the next, and how many of the session's calls that knows of. */
  snapshot: { runtime: string; state: Json; knownCalls: number } | null;
  /** What the guest has sent its model. */
  chat: Chat;
}

export const guestOf = slice<GuestState>('guests', () => ({
  runs: { failedInARow: 0 },
  snapshot: null,
  chat: newChat(),
}));

export const chatOf = (session: Session): Chat => guestOf(session).chat;

export const guestPolicyOf = (session: Session): GuestPolicy => must(manifestOf(session).guest, 'guest');

export function snapshotOf(session: Session): Json | null {
  const { snapshot } = guestOf(session);
  return snapshot?.runtime === guestPolicyOf(session).runtime ? snapshot.state : null;
}

/** What the guest's snapshot has not heard: notes, memories, the input or a correction, and what lost runs did. */
export function guestPromptOf(session: Session): string {
  const { messages, calls } = session;
  const unheard = messages.slice(messages.findLastIndex(({ role }) => role !== 'user') + 1);
  const done = [...calls.values()]
    .slice(guestOf(session).snapshot?.knownCalls)
    .filter(({ from, spec }) => from === 'loop' && spec && spec.tier !== 'read')
    .map(
      ({ wire, args, result, interim }) => `${wire.name} with ${JSON.stringify(args)}: ${(result ?? interim)?.text}`,
    );
  const lost =
    'This message is from the harness. You were cut short before, and had made these calls. Do not repeat them.';
  const texts = unheard.flatMap((message) => (message.role === 'user' ? message.text : []));
  return [...texts, ...(done.length > 0 ? [[lost, ...done].join('\n')] : [])].join('\n\n');
}
