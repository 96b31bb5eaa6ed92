import { CircleHelp, GitCompareArrows, Hand, ListChecks, type LucideIcon, ShieldQuestion, Unplug } from 'lucide-react';
import type { QueueRow } from '../../client/index.ts';
import { countsText } from '../../resources/batches.ts';
import { visible, words } from '../ui/format.ts';

const REASONS: Record<string, string> = {
  no_rule: 'Always needs a reviewer',
  rule_not_met: 'Outside the auto-approval rule',
  rule_error: 'The rule could not be evaluated',
  repeat: 'Repeats an earlier call',
  confirmation: 'The customer must confirm',
  auto_approval_off: 'Auto-approval is switched off',
  dry_run_failed: 'The dry run failed',
  ungrounded: 'The rationale is not in the evidence',
  retries_exhausted: 'Failed on every attempt',
  permanent_failure: 'Failed for good',
  agent: 'The agent asked for a person',
  late_effect: 'An effect that was thought lost has happened',
  sequence_violations: 'Calls were out of sequence',
  taken_over: 'Taken over unasked',
};

export const reasonText = (code: string) => REASONS[code] ?? words(code);

export const excerptOf = ({ batch, excerpt }: QueueRow) => (batch ? countsText(batch.counts) : visible(excerpt));

export function lookOf({ kind, reason, tool, batch }: Pick<QueueRow, 'kind' | 'reason' | 'tool' | 'batch'>): {
  icon: LucideIcon;
  title: string;
} {
  if (batch) return { icon: ListChecks, title: `${batch.size.toLocaleString('en')} × ${batch.tool}` };
  if (kind === 'proposal') return { icon: ShieldQuestion, title: tool ?? '' };
  if (kind === 'dead_letter')
    return { icon: reason === 'outcome_unknown' ? CircleHelp : Unplug, title: tool ?? 'Model call' };
  return reason === 'evidence_conflict'
    ? { icon: GitCompareArrows, title: 'Evidence conflict' }
    : { icon: Hand, title: 'Hand-over' };
}
