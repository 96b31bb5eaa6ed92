import type { Session } from '../../core/session/state.ts';
import type { MemoryEngine } from '../../memory/engine.ts';
import { valuesIn } from '../../privacy/lasting-text.ts';

/** Memory that reads as the real one does, and drops what is written. It has no other way to change anything. */
export function readOnlyMemory(
  { recall, rankTexts, holdsFacts, list, get }: MemoryEngine,
  current: () => Promise<Session>,
): MemoryEngine {
  // The session is not in the store, so the values to mask are passed in place of its id.
  const inPlaceOfId = async (query: string) => ({
    sessionId: undefined,
    private: valuesIn(query, (await current()).masks.dictionary.matcher),
  });
  const reader: Pick<MemoryEngine, 'recall' | 'rankTexts' | 'holdsFacts' | 'list' | 'get' | 'write'> = {
    holdsFacts,
    list,
    get,
    write: async () => [],
    recall: async (tenant, request) => recall(tenant, { ...request, ...(await inPlaceOfId(request.query)) }),
    rankTexts: async (tenant, request) => rankTexts(tenant, { ...request, ...(await inPlaceOfId(request.query)) }),
  };
  return reader as MemoryEngine;
}
