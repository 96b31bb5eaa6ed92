// Versioned documents with cited claims, which sessions read and propose changes to.

import type { Feature } from '../feature.ts';
import type { shortcuts } from './client.ts';
import type { DocumentPort } from './port.ts';
import type { routes } from './routes.ts';

export type { DocumentPort } from './port.ts';
export type { NewDocument } from './requests.ts';
export type { DocumentRecord, DocumentSummary, Provenance } from './schema.ts';

export const documents: Feature<typeof routes, ReturnType<typeof shortcuts>> = {
  name: 'documents',

  toolContext({ store }, { known, markPrivate }): { documents: DocumentPort } {
    const port = async () => (await import('./store/port.ts')).portOfSession(store, known, markPrivate);
    return {
      documents: {
        get: async (...args) => (await port()).get(...args),
        find: async (...args) => (await port()).find(...args),
        provenance: async (...args) => (await port()).provenance(...args),
        preview: async (...args) => (await port()).preview(...args),
        edit: async (...args) => (await port()).edit(...args),
      },
    };
  },

  routes: () => import('./routes.ts'),
  client: () => import('./client.ts'),
};
