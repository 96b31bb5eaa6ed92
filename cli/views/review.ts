// What a reviewer reads. Free text is held to one line, and the arguments come last and whole, next to the decision.
import type { BatchSummary, DeadLetter, Proposal, ProposalDetail } from '../../client/index.ts';
import { countsText } from '../../resources/batches.ts';
import { shownStatus } from '../../resources/undo-status.ts';
import { bold, dim, green, indented, lines, oneLine, paragraphs, red, type Text, yellow } from '../text.ts';
import { columns, count, fields, suggestions, timestamp } from './layout.ts';
import { evidenceView } from './reply.ts';
import { statusView } from './status.ts';

export function proposalView(proposal: Proposal & Partial<ProposalDetail>, { whole = false } = {}): Text {
  const { id, status, subject, decision, held, dryRun, expiresAt, confirmedBy, undo, similar = [] } = proposal;
  const waiting = status === 'pending' || status === 'awaiting_confirmation';
  const details = fields({
    Session: whole && `${proposal.sessionId} (agent ${proposal.agent}, run by ${oneLine(proposal.proposedFor)})`,
    Batch: whole && proposal.batchId,
    Proposed: whole && timestamp(proposal.createdAt),
    Subject: subject && JSON.stringify(subject),
    Rationale: oneLine(proposal.rationale),
    Evidence: evidenceView(proposal.evidence, { whole }) || yellow('none given'),
    Held: held && oneLine(held.detail),
    'Dry run': dryRun && [!dryRun.ok && yellow('failed: '), dryRun.text],
    Similar: whole && similar.length > 0 && similarView(similar),
    Review: (whole || waiting) && ruleView(proposal.review),
    Confirmed: confirmedBy && `by ${oneLine(confirmedBy)}`,
    Approvals: (waiting || proposal.review.quorum > 1) && approvalsView(proposal),
    Overdue: waiting && proposal.overdue && yellow(proposal.overdue),
    Expires: expiresAt && (waiting || status === 'expired') && timestamp(expiresAt),
    Failure: proposal.failure && yellow(oneLine(proposal.failure)),
    'Dead letter': proposal.deadLetter && [proposal.deadLetter.id, ': ', oneLine(proposal.deadLetter.detail, 300)],
    Undo: undo && lines(undoView(undo), dim(`in session ${undo.sessionId}`)),
    Decision: decision && [
      `${decision.verdict} by ${oneLine(decision.actor)} at ${timestamp(decision.at)}`,
      decision.via && `, via ${oneLine(decision.via)}`,
      proposal.revision > 1 && ', with edited arguments',
      decision.reason && `: ${oneLine(decision.reason)}`,
    ],
    Digest: whole && proposal.digest,
    Action: bold(proposal.tool),
    Arguments: JSON.stringify(proposal.args, null, 2),
  });
  return lines([bold('Proposal'), ` ${id}  `, statusView(shownStatus(proposal))], indented(details));
}

const UNDO_OUTCOMES = {
  running: 'It has yet to finish',
  undone: green('Undone: '),
  failed: red('The undo failed: '),
  unknown: yellow('The undo may or may not have taken effect: '),
};

export function undoView({ status, detail }: NonNullable<Proposal['undo']>): Text {
  return [UNDO_OUTCOMES[status], oneLine(detail, 300)];
}

export function ruleView({ role, expertise, quorum, selfApproval }: Proposal['review']): Text {
  const expert = expertise.length > 0 && ` with expertise in ${oneLine(expertise.join(', '))}`;
  return [count(quorum, role), expert, selfApproval && '; whoever asked may decide'];
}

function approvalsView({ approvals = [], review }: Pick<DeadLetter, 'approvals' | 'review'>): Text {
  const actors = approvals.map(({ actor }) => oneLine(actor)).join(', ');
  return actors && `${approvals.length} of ${review?.quorum}: ${actors}`;
}

function similarView(similar: ProposalDetail['similar']): Text {
  const rows = similar.map(({ createdAt, args, decision, ...standing }) => [
    statusView(shownStatus(standing)),
    timestamp(createdAt),
    [oneLine(JSON.stringify(args), 100), decision?.reason && dim(' ', oneLine(decision.reason, 100))],
  ]);
  return columns(rows);
}

/** What can be done about it now, if anything. */
export function howToDecide({ id, status, canUndo, undo }: Proposal): Text {
  if (status === 'awaiting_confirmation') {
    return suggestions('The customer must answer first. To pass their answer on:', {
      [`proposals confirm ${id}`]: 'they said yes',
      [`proposals decline ${id}`]: 'they said no',
    });
  }
  if (status !== 'pending')
    return (
      canUndo &&
      suggestions('To reverse it:', { [`proposals undo ${id}`]: undo ? 'try its undo again' : 'run its undo' })
    );
  return suggestions('To decide:', {
    [`proposals approve ${id}`]: 'run it',
    [`proposals reject ${id}`]: 'tell the agent why with --reason',
  });
}

export function batchWaitView({ id, status, tool, counts }: BatchSummary): Text {
  return paragraphs(
    lines(
      [bold('Batch'), ` ${id}  `, statusView(status)],
      indented(fields({ Action: bold(tool), Rows: countsText(counts) })),
    ),
    suggestions('To decide:', { [`batches show ${id}`]: 'read its rows, totals and outliers' }),
  );
}

const REASONS: Record<DeadLetter['reason'], Text> = {
  retries_exhausted: 'every attempt failed',
  permanent_failure: 'it will fail again until its cause is mended',
  outcome_unknown: yellow('it may have taken effect, so look before you retry'),
};

export function deadLetterView(letter: DeadLetter): Text {
  const called = letter.undoes ? `the undo of ${letter.tool}` : (letter.tool ?? 'the model');
  const details = fields({
    Session: letter.sessionId,
    Subject: letter.subjectId && oneLine(letter.subjectId),
    Problem: REASONS[letter.reason],
    Detail: oneLine(letter.detail),
    'Idempotency key': letter.idempotencyKey,
    Retry: letter.idempotent === false && yellow(`${called} is not idempotent, so a retry can repeat its effect`),
    Proposal: letter.proposalId ?? letter.undoes,
    Review: letter.review && ruleView(letter.review),
    'Retry approvals': approvalsView(letter),
    Resolution: letter.resolution?.action,
    Note: letter.resolution?.reason && oneLine(letter.resolution.reason),
    Supplied: letter.resolution?.result && oneLine(letter.resolution.result, 300),
    Call: bold(called),
    Arguments: letter.args && JSON.stringify(letter.args, null, 2),
  });
  return lines([bold('Dead letter'), ` ${letter.id}  `, statusView(letter.status)], indented(details));
}

export function howToResolve({ id, kind }: DeadLetter): Text {
  return suggestions('To resolve:', {
    [`dead-letters retry ${id}`]: 'make the call again',
    [`dead-letters skip ${id}`]: kind === 'tool' ? 'go on without it' : 'end the turn',
    ...(kind === 'tool' && { [`dead-letters supply ${id} JSON`]: 'give its result' }),
  });
}
