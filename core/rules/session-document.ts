// Fields are copied one by one: a replay has no signatures, and may hold an event's fields in another order.

import { clipBetween } from '../../privacy/lasting-text.ts';
import { clip } from '../../values/text.ts';
import type { Draft } from '../events/index.ts';
import type { ProposalState } from '../session/call.ts';
import { must, type Session } from '../session/state.ts';
import type { Turn } from '../session/turn.ts';
import type { SessionDigest } from '../types/documents.ts';
import { DOCUMENT_LIMITS, SESSION_KEY_PREFIX, type Source } from '../types/documents.ts';
import type { Evidence } from '../types/resources.ts';

/** Each list keeps its latest items. */
const KEPT = { turns: 50, claims: 100, evidence: 200, proposals: 100 };
const TEXT_CHARS = 500;
const EXCERPT_CHARS = 200;

/** The summary of a session that is about to close. The log holds whatever it leaves out. */
export function sessionDocument(session: Session): Draft<'doc.projection_generated'> {
  const { id } = session.ref;
  const turns = [...session.turns.values()];
  const proposals = [...session.proposals.values()];
  const allClaims = turns.flatMap(({ reply }) => (reply?.verified ? reply.claims : []));
  const claims = allClaims.slice(-KEPT.claims).map(({ text, evidence }) => ({
    text: clipBetween(text, TEXT_CHARS, session.masks.dictionary.matcher),
    sources: evidence
      .flatMap((label) => session.evidence.get(label) ?? [])
      .slice(0, DOCUMENT_LIMITS.sourcesPerClaim)
      .map((item) => sessionSource(id, item)),
  }));
  const cited = new Set([...allClaims, ...proposals].flatMap(({ evidence }) => evidence));
  return {
    type: 'doc.projection_generated',
    data: {
      key: SESSION_KEY_PREFIX + id,
      claims,
      session: {
        identity: identityOf(session),
        turns: { total: turns.length, items: turns.slice(-KEPT.turns).map((turn) => turnDigest(session, turn)) },
        totalClaims: allClaims.length,
        evidence: poolDigest(session, cited),
        proposals: { total: proposals.length, items: proposals.slice(-KEPT.proposals).map(proposalDigest) },
        usage: { ...session.usage },
      },
    },
  };
}

function identityOf({ ref, identity, startedAt, updatedAt, closing }: Session): SessionDigest['identity'] {
  return {
    sessionId: ref.id,
    tenant: ref.tenant,
    actor: identity.actor,
    agent: identity.agent,
    audience: identity.audience,
    subjectId: identity.subject?.id ?? null,
    routeId: identity.routeId,
    entryChannel: identity.entryChannel,
    correlationId: identity.correlationId,
    parentSessionId: identity.parentSessionId,
    previousSessionId: identity.previousSessionId,
    dataPlanes: identity.dataPlanes,
    startedAt,
    closedAt: updatedAt,
    closeReason: must(closing, 'request to close'),
  };
}

/** The input is taken from the pool, which a message that a guardrail blocked never entered. */
function turnDigest(session: Session, { id, label, end, reply }: Turn) {
  return {
    turnId: id,
    outcome: must(end, 'end of a turn').outcome,
    input: session.evidence.get(label ?? '')?.excerpt ?? null,
    reply: reply ? clip(reply.text, TEXT_CHARS) : null,
    verified: reply?.verified ?? false,
  };
}

/** Where the pool is too large, what was cited is kept before what was not. */
function poolDigest({ evidence }: Session, cited: Set<string>): SessionDigest['evidence'] {
  const pool = [...evidence.values()];
  const byKind: Record<string, number> = {};
  for (const { kind } of pool) byKind[kind] = (byKind[kind] ?? 0) + 1;
  const items = [...pool.filter(({ label }) => !cited.has(label)), ...pool.filter(({ label }) => cited.has(label))]
    .slice(-KEPT.evidence)
    .sort((a, b) => a.seq - b.seq)
    .map(({ label, kind, seq, tool = null, excerpt }) => ({
      label,
      kind,
      seq,
      tool,
      excerpt: clip(excerpt, EXCERPT_CHARS),
    }));
  return { total: pool.length, items, byKind };
}

function proposalDigest({ id, tool, args, digest, status, approvals, decision }: ProposalState) {
  return {
    id,
    tool,
    args: clip(JSON.stringify(args), TEXT_CHARS),
    digest,
    status,
    approvedBy: approvals.map(({ actor }) => actor),
    decision: decision && {
      verdict: decision.verdict,
      actor: decision.actor,
      at: decision.at,
      reason: decision.reason ? clip(decision.reason, TEXT_CHARS) : null,
    },
  };
}

/** A pointer, and no text: the evidence stays in the session's log, under that log's access and erasure. */
export function sessionSource(sessionId: string, { label, seq, tool }: Evidence): Source {
  return { type: 'session', sessionId, label, seq, ...(tool && { tool }) };
}
