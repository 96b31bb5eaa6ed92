import type { Undo } from '../core/types/resources.ts';

const SHOWN = { running: 'undoing', undone: 'undone', failed: 'undo_failed', unknown: 'undo_in_doubt' } as const;

interface Standing<Status> {
  status: Status;
  undo?: Pick<Undo, 'status'> | Undo['status'];
  outcomeUnknown?: boolean;
}

/** What a person is shown as a proposal's status: an undo's once one has been asked for, and never more than is known. */
export function shownStatus<Status extends string>({ status, undo, outcomeUnknown }: Standing<Status>) {
  if (undo) return SHOWN[typeof undo === 'string' ? undo : undo.status];
  return outcomeUnknown ? 'outcome_unknown' : status;
}
