import type { SessionEvent } from '../core/events/index.ts';
import { ledgerEntriesOf } from '../core/session/ledger.ts';
import { proposalOf, type Session } from '../core/session/state.ts';
import { proposalView } from '../core/session/views.ts';
import type { DeadLetter, Escalation, Proposal } from '../core/types/resources.ts';

/** A row for a table of the `bridle` schema. Its tenant is filled in, and it is dropped if its key is taken. */
export interface Insert {
  table: string;
  row: Record<string, unknown>;
}

/** Gives the rows that an event adds, in the event's own transaction. `session` is as of the end of that commit. */
export type Projector = (session: Session, event: SessionEvent) => Insert[];

export const projectLedger: Projector = (session, event) =>
  ledgerEntriesOf(session, event).map((entry) => ({ table: 'ledger', row: { ...entry } }));

export interface ReviewItems {
  proposal: Proposal;
  dead_letter: DeadLetter;
  escalation: Escalation;
}

export type ReviewItem = { [Kind in keyof ReviewItems]: { kind: Kind; item: ReviewItems[Kind] } }[keyof ReviewItems];

/** Whatever waits for a person that these events created or may have changed. */
export function reviewItemsChangedBy(session: Session, events: SessionEvent[]): ReviewItem[] {
  const proposals = new Set<string>();
  const letters = new Set<string | undefined>();
  const escalations = new Set<string | undefined>();
  for (const { type, data } of events) {
    if ('proposalId' in data) proposals.add(data.proposalId);
    if ('deadLetterId' in data) letters.add(data.deadLetterId);
    if ('callId' in data) letters.add(session.calls.get(data.callId ?? '')?.deadLetterId);
    if ('escalationId' in data) escalations.add(data.escalationId);
    if (type === 'agent.turn.completed') letters.add(session.turns.get(data.turnId)?.deadLetterId);
    if (type === 'agent.session.closed') escalations.add(session.escalation?.id);
  }
  const found = <Item>(ids: Set<string | undefined>, items: Map<string, Item>) =>
    [...ids].flatMap((id) => items.get(id ?? '') ?? []);
  for (const { proposalId } of found(letters, session.deadLetters)) if (proposalId) proposals.add(proposalId);
  return [
    ...[...proposals].map(
      (id) => ({ kind: 'proposal', item: proposalView(session, proposalOf(session, id)) }) as const,
    ),
    ...found(letters, session.deadLetters).map((item) => ({ kind: 'dead_letter', item }) as const),
    ...found(escalations, session.escalations).map((item) => ({ kind: 'escalation', item }) as const),
  ];
}
