// Methods of the client that differ from their routes. This runs in browsers, so it imports only types.
import type { Page } from '../../core/types/resources.ts';
import type { DocumentQuery } from './requests.ts';
import type { DocumentRecord, DocumentSummary } from './schema.ts';

interface Derived {
  documents: {
    list(query?: DocumentQuery): Promise<Page<DocumentSummary>>;
    get(key: string, query?: { version?: number }): Promise<DocumentRecord>;
  };
}

export const shortcuts = ({ documents }: Derived) => ({
  documents: {
    search: (query: string, filter?: Omit<DocumentQuery, 'query' | 'cursor'>) => documents.list({ ...filter, query }),
    get: (key: string, version?: number) => documents.get(key, { version }),
  },
});
