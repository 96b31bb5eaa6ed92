import type { SessionEvent } from '../core/events/index.ts';
import type { Manifest } from '../core/session/manifest.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { AuditBundle, RecordedEvent } from '../resources/bundle.ts';

/** All that a replay needs, from the database or from a bundle. None of it is trusted until it has been checked. */
export interface Recording {
  session: SessionRef;
  events: RecordedEvent[];
  manifests: Map<string, Manifest>;
  /** PEM, by key id. */
  publicKeys: Map<string, string>;
  /** What the log is known, from elsewhere, to have reached. */
  knownSeq: number;
}

export function recordingIn({ session, events, manifests, publicKeys, head }: AuditBundle): Recording {
  return {
    session,
    events,
    manifests: new Map(Object.entries(manifests as unknown as Record<string, Manifest>)),
    publicKeys: new Map(Object.entries(publicKeys)),
    knownSeq: head.seq,
  };
}

export function eventOf({ seq, type, at, source, codes, body, hash, signature }: RecordedEvent): SessionEvent {
  return { seq, type, at, source, data: { ...codes, ...body }, hash, ...(signature && { signature }) } as SessionEvent;
}

export const lacksBody = ({ commitment, body }: RecordedEvent): boolean => commitment !== null && body === undefined;

export const manifestIdOf = ({ codes: { manifestId } }: RecordedEvent): string | undefined =>
  typeof manifestId === 'string' ? manifestId : undefined;

export function tombstonesIn(events: RecordedEvent[]): SessionEvent<'agent.session.erased'>[] {
  return events
    .filter(({ type }) => type === 'agent.session.erased')
    .map((event) => eventOf(event) as SessionEvent<'agent.session.erased'>);
}
