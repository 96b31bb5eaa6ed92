import type { Undo } from '../core/types/resources.ts';

const SHOWN = { running: 'undoing', undone: 'undone', failed: 'undo_failed', unknown: 'undo_in_doubt' } as const;

/** What a person is shown as a proposal's status: an undo's, once one has been asked for. */
export function shownStatus<Status extends string>(status: Status, undo: Undo['status'] | undefined) {
  return undo ? SHOWN[undo] : status;
}
