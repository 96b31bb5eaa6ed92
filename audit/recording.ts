import type { SessionEvent } from '../core/events/index.ts';
import type { RecordedEvent } from '../core/events/recorded.ts';
import { asWritten } from '../core/events/recorded.ts';
import type { Manifest } from '../core/session/manifest.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { AuditBundle, StoredRules } from '../resources/bundle.ts';

/** All that a replay needs, from the database or from a bundle. None of it is trusted until it has been checked. */
export interface Recording {
  session: SessionRef;
  events: RecordedEvent[];
  manifests: Map<string, Manifest>;
  rules: Map<string, StoredRules>;
  /** PEM, by key id. */
  publicKeys: Map<string, string>;
  /** The `seq` that the log is known, from elsewhere, to have reached. */
  knownSeq: number;
}

export function recordingIn({ session, events, manifests, rules = {}, publicKeys, head }: AuditBundle): Recording {
  return {
    session,
    events,
    manifests: new Map(Object.entries(manifests as unknown as Record<string, Manifest>)),
    rules: new Map(Object.entries(rules)),
    publicKeys: new Map(Object.entries(publicKeys)),
    knownSeq: head.seq,
  };
}

export const lacksBody = ({ commitment, body }: RecordedEvent): boolean => commitment !== null && body === undefined;

export const manifestIdOf = ({ codes: { manifestId } }: RecordedEvent): string | undefined =>
  typeof manifestId === 'string' ? manifestId : undefined;

export function tombstonesIn(events: RecordedEvent[]): SessionEvent<'agent.session.erased'>[] {
  return events
    .filter(({ type }) => type === 'agent.session.erased')
    .map((event) => asWritten(event) as SessionEvent<'agent.session.erased'>);
}

export const rulesIdOf = ({ codes: { rules } }: RecordedEvent): string | undefined =>
  typeof rules === 'string' ? rules : undefined;

export const rulesNamedIn = (events: RecordedEvent[]): string[] => [
  ...new Set(events.flatMap((event) => rulesIdOf(event) ?? [])),
];
