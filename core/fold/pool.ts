import { clip } from '../../values/text.ts';
import type { Session } from '../session/state.ts';
import type { Evidence } from '../types/resources.ts';

const EXCERPT_CHARS = 500;

/** Adds to the evidence pool. The pool only grows, so an item can be cited for the rest of the session. */
export function addEvidence(
  session: Session,
  item: Omit<Evidence, 'excerpt'> & { isGuidance?: boolean },
  text: string,
  shown = text,
): void {
  session.evidence.set(item.label, { ...item, excerpt: clip(text, EXCERPT_CHARS), text, shown: new Set([shown]) });
}
