import { dim, green, red, type Text, yellow } from '../text.ts';

const COLOURS: Record<string, (text: Text) => Text> = {
  running: green,
  approved: green,
  executed: green,
  awaiting_approval: yellow,
  pending: yellow,
  suspended: yellow,
  needs_review: red,
  open: red,
  failed: red,
  closed: dim,
  withdrawn: dim,
};

/** Of a session, a proposal or a dead letter. */
export const statusView = (status: string): Text => COLOURS[status]?.(status) ?? status;
