// What can still be read of a session that has a tombstone. It cannot be folded, so this comes from its events.
import type { SessionEvent } from '../core/events/index.ts';
import { must } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { ConversationItem, SessionView } from '../core/types/resources.ts';
import type { TenantScope } from '../store/database.ts';
import { readEvents } from '../store/event-log.ts';
import type { Store } from '../store/index.ts';
import { summaryOfSession } from '../store/listings.ts';

const ERASED = '[erased]';

async function eventsOf(scope: TenantScope, id: string) {
  const events = (await readEvents(scope, id, 0)).map(({ event }) => event);
  const ofType = <Type extends SessionEvent['type']>(wanted: Type) =>
    events.filter(({ type }) => type === wanted) as SessionEvent<Type>[];
  return { events, ofType };
}

export async function erasedView(scope: TenantScope, id: string): Promise<SessionView> {
  const [summary, { events, ofType }] = await Promise.all([summaryOfSession(scope, id), eventsOf(scope, id)]);
  const identity = must(ofType('agent.session.requested')[0], 'request').data;
  const { routeId, entryChannel, dataPlanes, parentSessionId, previousSessionId } = identity;
  const { subject = null, metadata = {}, correlationId = null } = identity;
  const ended = ofType('agent.turn.completed').at(-1)?.data;
  return {
    ...summary,
    ...{ routeId, entryChannel, dataPlanes, parentSessionId, previousSessionId, subject, metadata, correlationId },
    closeReason: ofType('agent.session.closed')[0]?.data.reason ?? null,
    seq: events.at(-1)?.seq ?? 0,
    turn: ended
      ? { turnId: ended.turnId, state: ended.outcome, failure: ended.failure, cutShort: ended.cutShort }
      : null,
    reply: null,
    pendingProposals: [],
    pendingInputs: [],
    waits: [],
    currentAgent: ofType('agent.handed_off').at(-1)?.data.to ?? identity.agent,
    forkOf: identity.forkOf,
    openDeadLetters: [],
    backends: {},
    escalationId: null,
  };
}

export async function erasedConversation(
  { scope, rulebook }: Store,
  { tenant, id }: SessionRef,
): Promise<ConversationItem[]> {
  const { events, ofType } = await eventsOf(scope(tenant), id);
  const outcomes = new Map(ofType('agent.turn.completed').map(({ data }) => [data.turnId, data.outcome]));
  return events.flatMap(({ type, data, at }): ConversationItem[] => {
    const text = 'text' in data && typeof data.text === 'string' ? data.text : ERASED;
    const turnId = rulebook.events[type].isMessage && 'turnId' in data ? data.turnId : undefined;
    if (turnId !== undefined) return [{ role: 'user', at, turnId, text, state: outcomes.get(turnId) ?? 'stopped' }];
    switch (type) {
      case 'agent.replied': {
        const { claims = [], problems = [], checks = [], effects = [] } = data;
        return [
          { ...data, role: 'assistant', at, text, claims, problems, checks, effects, evidence: [], inferenceNotes: [] },
        ];
      }
      case 'agent.person_replied':
        return [{ role: 'person', at, actor: data.actor, text }];
      case 'agent.fallback_sent':
        return [{ role: 'notice', at, turnId: data.turnId, text }];
      default:
        return [];
    }
  });
}
