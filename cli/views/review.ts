// What a reviewer reads. Free text is held to one line, and the arguments come last and whole, next to the decision.
import type { DeadLetter, Proposal } from '../../client/index.ts';
import { bold, indented, lines, oneLine, type Text, yellow } from '../text.ts';
import { fields, suggestions, timestamp } from './layout.ts';
import { evidenceView } from './reply.ts';
import { statusView } from './status.ts';

export function proposalView(proposal: Proposal, { whole = false } = {}): Text {
  const { id, status, subject, decision, held } = proposal;
  const details = fields({
    Session: whole && `${proposal.sessionId} (agent ${proposal.agent}, run by ${oneLine(proposal.proposedFor)})`,
    Proposed: whole && timestamp(proposal.createdAt),
    Subject: subject && JSON.stringify(subject),
    Rationale: oneLine(proposal.rationale),
    Evidence: evidenceView(proposal.evidence, { whole }) || yellow('none given'),
    Held: held && oneLine(held.detail),
    'Dry run': proposal.dryRun && [!proposal.dryRun.ok && yellow('failed: '), proposal.dryRun.text],
    Decision: decision && [
      `${decision.verdict} by ${oneLine(decision.actor)} at ${timestamp(decision.at)}`,
      proposal.revision > 1 && ', with edited arguments',
      decision.reason && `: ${oneLine(decision.reason)}`,
    ],
    Digest: whole && proposal.digest,
    Action: bold(proposal.tool),
    Arguments: JSON.stringify(proposal.args, null, 2),
  });
  return lines([bold('Proposal'), ` ${id}  `, statusView(status)], indented(details));
}

export function howToDecide({ id }: Proposal): Text {
  return suggestions('To decide:', {
    [`proposals approve ${id}`]: 'run it',
    [`proposals reject ${id}`]: 'tell the agent why with --reason',
  });
}

const REASONS: Record<DeadLetter['reason'], Text> = {
  retries_exhausted: 'every attempt failed',
  permanent_failure: 'it failed in a way that repeating will not mend',
  outcome_unknown: yellow('it may have taken effect, so look before you retry'),
};

export function deadLetterView(letter: DeadLetter): Text {
  const details = fields({
    Session: letter.sessionId,
    Problem: REASONS[letter.reason],
    Detail: oneLine(letter.detail),
    'Idempotency key': letter.idempotencyKey,
    Resolution: letter.resolution?.action,
    Call: bold(letter.tool ?? 'the model'),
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
