// Sessions as they stood when the mediator judged each of their proposals.
import type { EventData, SessionEvent } from '../../core/events/index.ts';
import { fold } from '../../core/fold/index.ts';
import type { Call, ProposalState } from '../../core/session/call.ts';
import { callOf, newSession, proposalOf, type Session } from '../../core/session/state.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { readEvents } from '../../store/event-log.ts';
import type { Store } from '../../store/index.ts';

/** It is valid until the session's next moment is asked for. */
export interface Moment {
  session: Session;
  call: Call;
  proposal: ProposalState;
  assessment: EventData<'openclaw.action_assessed'>;
  at: string;
}

/** The proposal of which an event is the mediator's verdict, if that is what follows an assessment. */
function judgedBy({ type, data }: SessionEvent): string | undefined {
  if (type === 'openclaw.action_approved') return data.proposalId;
  if (type !== 'openclaw.action_held' && type !== 'openclaw.action_shadowed') return undefined;
  return data.reason === 'confirmation' ? undefined : data.proposalId;
}

/** Gives none for a proposal that never came before a rule. Throws if the log cannot be folded. */
export async function* momentsIn(store: Store, ref: SessionRef, wanted: { has(id: string): boolean }) {
  const events = (await readEvents(store.scope(ref.tenant), ref.id, 0)).map(({ event }) => event);
  const [first] = events;
  if (first?.type !== 'agent.session.requested' || events.some(({ erased }) => erased))
    throw new Error('The log is not whole');
  const manifests = await store.manifests.namedIn(ref.tenant, events);
  const session = newSession(store.rulebook, ref, first.data, first.at);
  let assessment: Moment['assessment'] | undefined;
  for (const event of events) {
    const id = judgedBy(event);
    if (assessment && id && wanted.has(id)) {
      const proposal = proposalOf(session, id);
      yield { session, call: callOf(session, proposal.callId), proposal, assessment, at: event.at } satisfies Moment;
    }
    if (event.type === 'openclaw.action_assessed') assessment = event.data;
    else if (event.type !== 'openclaw.action_proposed') assessment = undefined;
    fold(session, event, manifests);
  }
}
