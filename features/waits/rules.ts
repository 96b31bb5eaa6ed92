// The events that a session holds, and what lifts a wait's pause. The call's step then runs again, and says how it ended.
import type { EventData } from '../../core/events/index.ts';
import type { Call } from '../../core/session/call.ts';
import { type FeatureRules, slice } from '../../core/session/rulebook.ts';
import { callOf, openCallsOf, type Session } from '../../core/session/state.ts';
import { awaitedEventOf } from '../../core/session/views.ts';
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import { WAIT_EVENTS } from './events.ts';

export type OutsideEvent = EventData<'agent.event_received'>;

export const waitsIn = slice('waits', () => ({
  /** Those that no wait has taken, oldest first. */
  held: [] as OutsideEvent[],
  seen: new Set<string>(),
  /** By call, so that a wait which was woken for nothing keeps its end. */
  ends: new Map<string, string>(),
}));

export const openWaits = (session: Session): Call[] => openCallsOf(session).filter(({ spec }) => spec?.pauses);

/** A wait that names no key takes any. */
export function takes(call: Call, { name, key }: OutsideEvent): boolean {
  const awaited = awaitedEventOf(call);
  return awaited?.name === name && (awaited.key === undefined || awaited.key === key);
}

function wake(calls: Call[]): void {
  for (const call of calls) call.pause = undefined;
}

export const rules: FeatureRules = {
  events: WAIT_EVENTS,

  admit(session, { type, data }) {
    if (type !== 'agent.event_received') return;
    if (session.closing) throw new BridleError('session_closed', `Session ${session.ref.id} is closed`);
    if (waitsIn(session).held.length >= LIMITS.heldEvents && !openWaits(session).some((call) => takes(call, data)))
      throw new BridleError('inbox_full', `This session holds ${LIMITS.heldEvents} events that it has not waited for`);
  },

  folds: {
    'agent.message_received': (session) => wake(openWaits(session)),
    'agent.outcome_received': (session) => wake(openWaits(session)),

    'agent.event_received'(session, { data }) {
      const { held, seen } = waitsIn(session);
      held.push(data);
      seen.add(data.eventId);
      wake(openWaits(session).filter((call) => takes(call, data)));
    },

    'agent.event_taken'(session, { data }) {
      const waits = waitsIn(session);
      waits.held = waits.held.filter(({ eventId }) => eventId !== data.eventId);
    },

    'agent.call_paused'(session, { data }) {
      if (callOf(session, data.callId).spec?.pauses) waitsIn(session).ends.set(data.callId, data.until);
    },

    'agent.tool_returned'(session, { data }) {
      const { spec, turnId } = callOf(session, data.callId);
      if (!data.ok || !spec?.pauses) return;
      // While a message is queued, no wait lasts.
      const [next] = session.queue;
      if (next) {
        next.continues = turnId;
        return;
      }
      // After a wait the world may have changed, so a poll is no repeat.
      session.turn?.tally.repeats.clear();
      session.turn?.tally.failuresInARow.clear();
    },
  },
};
