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
    // The session is not in the store, so the values to mask are passed in place of its id.
    async recall(tenant, request) {
      const known = valuesIn(request.query, (await current()).masks.dictionary.matcher);
      return recall(tenant, { ...request, sessionId: undefined, private: known });
    },
  };
  return reader as MemoryEngine;
}
