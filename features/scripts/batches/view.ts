// A batch as its reviewer reads it, from the session that holds it.
import { reviewerBar } from '../../../core/rules/admit.ts';
import type { Call, ProposalState } from '../../../core/session/call.ts';
import { targetOf } from '../../../core/session/ledger.ts';
import { callOf, must, type Session, specOf } from '../../../core/session/state.ts';
import { deadLettersOf } from '../../../core/session/views.ts';
import type { Actor } from '../../../core/types/identity.ts';
import { tallyOf } from '../../../resources/batches.ts';
import { OVERVIEW_LIMITS } from '../../../resources/overviews.ts';
import { canonical } from '../../../values/digest.ts';
import { clip } from '../../../values/text.ts';
import { scriptsOf } from '../state.ts';
import { columnsOf } from './columns.ts';
import { outliersOf } from './outliers.ts';
import type { Batch, BatchRow } from './schema.ts';
import { counts, totalsOf } from './totals.ts';

export const proposalsIn = (session: Session, batchId: string): ProposalState[] =>
  [...session.proposals.values()].filter((proposal) => proposal.batchId === batchId);

function rowOf(session: Session, proposal: ProposalState, number: number, reader: Actor): BatchRow {
  const { id, digest, args, revision, held, dryRun, status, expiresAt, approvals, decision } = proposal;
  const call = callOf(session, proposal.callId);
  const { label, result, status: callStatus, deadLetterId } = call;
  const returned = status === 'executed' ? session.evidence.get(label)?.text : undefined;
  return {
    ...{ number, id, digest, args, revision, held, dryRun, status, expiresAt },
    approvedBy: approvals.map(({ actor }) => actor),
    approvedByYou: approvals.some(({ actor }) => actor === reader.id),
    decision: decision && { actor: decision.actor, at: decision.at, reason: decision.reason },
    result: returned && clip(returned, OVERVIEW_LIMITS.excerptChars),
    failure: status === 'failed' ? result?.text : undefined,
    outcomeUnknown: deadLettersOf(session, call, status).outcomeUnknown,
    deadLetterId: callStatus === 'dead' ? deadLetterId : undefined,
    flags: dryRun?.ok === false ? [{ kind: 'dry_run_failed', detail: 'Its dry run failed' }] : [],
  };
}

/** A row repeats another as it would for auto-approval. The first is not flagged, so striking the flagged leaves one. */
function flagDuplicates(rows: BatchRow[], call: Call): void {
  const own = new Set(rows.map(({ id }) => id));
  const firsts = new Map<string, BatchRow>();
  for (const row of rows) {
    const { named, values } = targetOf(specOf(call), row.args);
    const target = canonical(values);
    const first = firsts.get(target);
    const [, twin] = /It repeats (proposal_\w+)/.exec(row.held?.detail ?? '') ?? [];
    if (first) {
      const detail = `Same ${named ? Object.keys(values).join(' and ') : 'arguments'} as row ${first.number}`;
      row.flags.push({ kind: 'duplicate', detail });
    } else if (twin && !own.has(twin)) {
      row.flags.push({ kind: 'duplicate', detail: `It repeats ${twin}, which is not in this batch` });
    }
    if (!first && counts(row)) firsts.set(target, row);
  }
}

/** A script that waits for nothing but this batch adds no row until some are decided. */
function mayGrow(session: Session, maker: Call, id: string, tool: string): boolean {
  const script = scriptsOf(session).get(maker.id);
  const open = script?.batches.get(tool);
  if (!script || script.halt || open?.id !== id || open.waiting.size === 0) return false;
  return script.program.hasMore || script.numbers.size - script.program.seen > open.waiting.size;
}

export function batchView(session: Session, id: string, reader: Actor): Batch {
  const proposals = proposalsIn(session, id);
  const first = must(proposals[0], id);
  const { tool, review, createdAt } = first;
  const call = callOf(session, first.callId);
  const maker = must(call.madeBy, 'script');
  const rows = proposals.map((proposal, index) => rowOf(session, proposal, index + 1, reader));
  const columns = columnsOf(rows.map(({ args }) => args));
  for (const [row, flag] of outliersOf(columns, rows)) row.flags.push(flag);
  flagDuplicates(rows, call);
  const byStatus: Batch['counts'] = {};
  for (const { status } of rows) byStatus[status] = (byStatus[status] ?? 0) + 1;
  return {
    ...{ id, sessionId: session.ref.id, tool, ...tallyOf(byStatus), createdAt, review },
    agent: call.agent ?? session.agent,
    barredBecause: reviewerBar(first, { ...reader, actor: reader.id })?.message ?? null,
    mayGrow: mayGrow(session, maker, id, tool),
    request: session.turns.get(call.turnId)?.input ?? '',
    code: String(maker.args.code),
    columns,
    totals: totalsOf(columns, rows.filter(counts)),
    rows,
  };
}
