import { canonical, digestOf, sha256 } from './digest.ts';
import { type Draft, EVENT_SCHEMA_VERSION, EVENTS, type SessionEvent } from './events.ts';
import type { SessionRef } from './identity.ts';

/** An event together with the pieces that are stored. */
export interface Sealed {
  event: SessionEvent;
  codes: Record<string, unknown>;
  body: { content: string; salt: string; commitment: string } | null;
}

export interface Stamp {
  at: string;
  source: string;
  salt(seq: number): string;
}

/** The hash that a session's first event follows. It ties the chain to its tenant and id. */
export function genesisHash({ tenant, id }: SessionRef): string {
  return digestOf([tenant, id]);
}

/** Gives a draft the next place after `head`. */
export function seal(draft: Draft, head: { seq: number; hash: string }, { at, source, salt: saltOf }: Stamp): Sealed {
  const seq = head.seq + 1;
  const { bodyFields } = EVENTS[draft.type];
  const codes: Record<string, unknown> = {};
  const fields: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(draft.data)) (bodyFields.has(name) ? fields : codes)[name] = value;

  let body: Sealed['body'] = null;
  const content = JSON.stringify(fields);
  if (content !== '{}') {
    const salt = saltOf(seq);
    body = { content, salt, commitment: sha256(salt + content) };
  }
  const hash = digestOf([
    head.hash,
    EVENT_SCHEMA_VERSION,
    seq,
    draft.type,
    at,
    source,
    codes,
    body?.commitment ?? null,
  ]);
  return { event: { seq, at, source, hash, ...draft }, codes, body };
}

export function decisionStatement(
  { tenant, id }: SessionRef,
  decision: { proposalId: string; digest: string; verdict: 'approve' | 'reject'; actor: string },
): string {
  return canonical(['decision', tenant, id, decision.proposalId, decision.digest, decision.verdict, decision.actor]);
}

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
      return canonical(['head', session.tenant, session.id, event.seq, event.hash]);
    default:
      return null;
  }
}
