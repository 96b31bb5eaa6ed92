import type { Page } from '../core/types/resources.ts';
import type { DocumentQuery, NewDocument, ProvenanceQuery } from '../features/documents/requests.ts';
import type { DocumentRecord, DocumentSummary, Provenance } from '../features/documents/schema.ts';
import type { RequestOptions, Transport } from './http.ts';

export type { DocumentRecord, DocumentSummary, NewDocument, Provenance };

export function documentMethods(http: Transport) {
  const document = (key: string) => `/v1/documents/${encodeURIComponent(key)}`;
  const list = (query?: DocumentQuery) => http.get<Page<DocumentSummary>>('/v1/documents', query);
  return {
    write: (body: NewDocument, request?: RequestOptions) => http.post<DocumentRecord>('/v1/documents', body, request),
    list,
    search: (query: string, filter?: Omit<DocumentQuery, 'query' | 'cursor'>) => list({ ...filter, query }),
    get: (key: string, version?: number) => http.get<DocumentRecord>(document(key), { version }),
    provenance: (key: string, query?: ProvenanceQuery) => http.get<Provenance>(`${document(key)}/provenance`, query),
  };
}
