import type { Session } from '../../core/session/state.ts';
import type { MemoryEngine } from '../../memory/engine.ts';
import { valuesIn } from '../../privacy/lasting-text.ts';

/** Memory that reads as the real one does, and drops what is written. It has no other way to change anything. */
export function readOnlyMemory(
  { recall, holdsFacts, list, get }: MemoryEngine,
  current: () => Promise<Session>,
): MemoryEngine {
  const reader: Pick<MemoryEngine, 'recall' | 'holdsFacts' | 'list' | 'get' | 'write'> = {
    holdsFacts,
    list,
    get,
    write: async () => [],
    // No store has this session, so a remote service could not be told by its id what to mask.
    async recall(tenant, request) {
      const known = valuesIn(request.query, (await current()).masks.dictionary.matcher);
      return recall(tenant, { ...request, sessionId: undefined, private: known });
    },
  };
  return reader as MemoryEngine;
}
