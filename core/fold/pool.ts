import type { Evidence } from '../resources.ts';
import type { Session } from '../state.ts';
import { clip } from '../text.ts';

const EXCERPT_CHARS = 500;

/** The pool only grows: what is in it can be cited for the rest of the session. */
export function addEvidence(
  session: Session,
  item: Omit<Evidence, 'excerpt'> & { isGuidance?: boolean },
  text: string,
  shown = text,
): void {
  session.evidence.set(item.label, { ...item, excerpt: clip(text, EXCERPT_CHARS), text, shown: new Set([shown]) });
}
