import type { SessionRef } from '../../core/types/identity.ts';
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';

/** Gives the function that counts a stream against its session until `ended` aborts, or refuses it. */
export function limitOpenStreams(): (session: SessionRef, ended: AbortSignal) => void {
  const open = new Map<string, Set<AbortSignal>>();
  return ({ id }, ended) => {
    const streams = open.get(id) ?? new Set();
    if (streams.size >= LIMITS.customerStreams) throw new BridleError('rate_limited', 'Too many streams are open');
    if (ended.aborted) return;
    open.set(id, streams.add(ended));
    ended.addEventListener('abort', () => streams.delete(ended) && streams.size === 0 && open.delete(id));
  };
}
