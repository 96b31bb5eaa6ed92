import type { Page } from '../core/types/resources.ts';
import type { Conversation, ConversationQuery, ConversationSummary } from '../features/a2a/schema.ts';
import type { Transport } from './http.ts';

export function conversationMethods(http: Transport) {
  return {
    list: (query?: ConversationQuery) => http.get<Page<ConversationSummary>>('/v1/conversations', query),
    get: (id: string) => http.get<Conversation>(`/v1/conversations/${encodeURIComponent(id)}`),
  };
}
