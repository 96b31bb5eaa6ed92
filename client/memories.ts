import type { Page } from '../core/types/resources.ts';
import type {
  Consolidation,
  MemoryCorrection,
  MemoryDetail,
  MemoryErasure,
  MemoryFeedback,
  MemoryQuery,
  MemoryRetraction,
  MemorySearch,
  MemoryView,
  NewMemories,
  Recall,
  RecalledMemory,
  WrittenMemories,
} from '../resources/memory.ts';
import type { Transport } from './http.ts';

export function memoryClient(http: Transport) {
  const memory = (id: string) => `/v1/memories/${encodeURIComponent(id)}`;
  return {
    write: (body: NewMemories) => http.post<WrittenMemories>('/v1/memories', body),
    recall: (body: Recall) => http.post<Page<RecalledMemory>>('/v1/memories/recall', body),
    search: (body: MemorySearch) => http.post<Page<RecalledMemory>>('/v1/memories/search', body),
    list: (query?: MemoryQuery) => http.get<Page<MemoryView>>('/v1/memories', query),
    get: (id: string) => http.get<MemoryDetail>(memory(id)),
    correct: (id: string, body: MemoryCorrection) => http.post<MemoryView>(`${memory(id)}/correction`, body),
    retract: (id: string, body: MemoryRetraction = {}) => http.post<MemoryView>(`${memory(id)}/retraction`, body),
    feedback: (body: MemoryFeedback) => http.post<Record<string, never>>('/v1/memories/feedback', body),
    erase: (body: MemoryErasure) => http.post<{ erased: number }>('/v1/memories/erasure', body),
    consolidate: () => http.post<Consolidation>('/v1/memories/consolidation', {}),
  };
}
