import { canonical, digestOf, sha256 } from '../../values/digest.ts';
import type { SessionRef } from '../types/identity.ts';
import type { EventDefinition } from './fields.ts';
import type { Draft, SessionEvent } from './index.ts';
import type { RecordedEvent } from './recorded.ts';
import { EVENT_SCHEMA_VERSION } from './recorded.ts';

/** An event together with the pieces that are stored. */
export interface Sealed {
  event: SessionEvent;
  codes: Record<string, unknown>;
  body: { content: string; salt: string; commitment: string } | null;
}

export interface Stamp {
  at: string;
  source: string;
  /** Set on the first fact that a rules file writes. */
  rules?: string;
  salt(seq: number): string;
}

/** The hash that a session's first event follows. It ties the chain to its tenant and id. */
export function genesisHash({ tenant, id }: SessionRef): string {
  return digestOf([tenant, id]);
}

export const commitmentTo = (salt: string, content: string): string => sha256(salt + content);

type Link = Pick<RecordedEvent, 'version' | 'seq' | 'type' | 'at' | 'source' | 'commitment'> & { codes: object };

export function chainHash(previous: string, { version, seq, type, at, source, codes, commitment }: Link): string {
  return digestOf([previous, version, seq, type, at, source, codes, commitment]);
}

/** Gives a draft the next place after `head`. */
export function seal(
  draft: Draft,
  { bodyFields }: EventDefinition,
  head: { seq: number; hash: string },
  { at, source, rules, salt: saltOf }: Stamp,
): Sealed {
  const seq = head.seq + 1;
  const codes: Record<string, unknown> = rules ? { rules } : {};
  const fields: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(draft.data)) (bodyFields.has(name) ? fields : codes)[name] = value;

  let body: Sealed['body'] = null;
  const content = JSON.stringify(fields);
  if (content !== '{}') {
    const salt = saltOf(seq);
    body = { content, salt, commitment: commitmentTo(salt, content) };
  }
  const commitment = body?.commitment ?? null;
  const hash = chainHash(head.hash, {
    version: EVENT_SCHEMA_VERSION,
    seq,
    type: draft.type,
    at,
    source,
    codes,
    commitment,
  });
  return { event: { seq, at, source, hash, ...(rules && { rules }), ...draft }, codes, body };
}

export function decisionStatement(
  { tenant, id }: SessionRef,
  decision: { proposalId: string; digest: string; verdict: 'approve' | 'reject'; actor: string },
): string {
  return canonical(['decision', tenant, id, decision.proposalId, decision.digest, decision.verdict, decision.actor]);
}

/** Whether the event is a decision on a proposal. Its signature covers the decision, and not the chain. */
export const isDecision = (type: string): boolean => /^openclaw\.action_(endorsed|approved|rejected)$/.test(type);

/** What an event's signature covers: a decision, or the head of the chain. Null if the event is not signed. */
export function statementToSign(session: SessionRef, event: SessionEvent): string | null {
  switch (event.type) {
    case 'openclaw.action_endorsed':
    case 'openclaw.action_approved':
      return decisionStatement(session, { ...event.data, verdict: 'approve' });
    case 'openclaw.action_rejected':
      return decisionStatement(session, { ...event.data, verdict: 'reject' });
    case 'openclaw.action_confirmed':
    case 'openclaw.undo_requested':
    case 'agent.session.checkpoint':
    case 'agent.session.closed':
    case 'agent.session.erased':
      return canonical(['head', session.tenant, session.id, event.seq, event.hash]);
    default:
      return null;
  }
}

export const rulesStatement = (id: string): string => canonical(['rules', id]);
