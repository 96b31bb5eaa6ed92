import { dim, green, red, type Text, yellow } from '../text.ts';

const COLOURS: Record<string, (text: Text) => Text> = {
  running: green,
  active: green,
  approved: green,
  executed: green,
  awaiting_approval: yellow,
  awaiting_input: yellow,
  pending: yellow,
  awaiting_confirmation: yellow,
  taken: yellow,
  suspended: yellow,
  waiting: yellow,
  needs_review: red,
  open: red,
  failed: red,
  undoing: yellow,
  undo_failed: red,
  undo_in_doubt: red,
  outcome_unknown: red,
  closed: dim,
  withdrawn: dim,
  expired: dim,
  revoked: dim,
};

/** Of a session, a key, or anything that waits for a person. */
export const statusView = (status: string): Text => COLOURS[status]?.(status) ?? status;
