// A space is a scope that has a name, and that API callers write to.
import type { SessionAudience } from '../core/types/identity.ts';
import type { MemoryScope } from './engine.ts';

export const DEFAULT_SPACE = 'default';

/** The space of audit memories, written only by the harness. No session is primed from it, as it spans subjects. */
export const AUDIT_SPACE = 'audit';

const PREFIX = 'space:';

/** What staff write for their own sessions is not shown to customers. */
export function primedSpace(audience: SessionAudience): string {
  return audience === 'customer' ? 'customer' : DEFAULT_SPACE;
}

export function spaceScope(space = DEFAULT_SPACE): MemoryScope {
  return { key: PREFIX + space };
}

export function spaceOf({ key }: MemoryScope): string | null {
  return key.startsWith(PREFIX) ? key.slice(PREFIX.length) : null;
}
