import type { ReactNode } from 'react';
import { words } from './format.ts';

export type Tone = 'plain' | 'info' | 'good' | 'warn' | 'bad';

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

const STATUSES: Partial<Record<Tone, string[]>> = {
  info: ['running', 'evaluating', 'approved', 'confirmed', 'taken', 'undoing'],
  good: ['executed', 'passed', 'resolved', 'active', 'identical'],
  warn: [
    'pending',
    'proposed',
    'awaiting_approval',
    'awaiting_input',
    'awaiting_confirmation',
    'cut_short',
    'open',
    'suspended',
    'waiting',
    'stopping',
    'closing',
    'divergence_explained',
  ],
  bad: [
    'needs_review',
    'regressed',
    'error',
    'demoted',
    'rejected',
    'failed',
    'diverged',
    'revoked',
    'undo_failed',
    'undo_in_doubt',
    'outcome_unknown',
  ],
};

export function Status({ of }: { of: string }) {
  const [tone] = Object.entries(STATUSES).find(([, statuses]) => statuses.includes(of)) ?? [];
  return <Badge tone={tone as Tone | undefined}>{words(of)}</Badge>;
}
