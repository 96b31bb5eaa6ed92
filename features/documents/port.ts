import type { Page } from '../../core/types/resources.ts';
import type { DocumentEdit } from './requests.ts';
import type { Document, DocumentKind, DocumentRef, DocumentSummary, Provenance } from './schema.ts';

export interface DocumentFilter {
  limit: number;
  /** Words to search for. The answer is then one page, best first; otherwise the latest change comes first. */
  query?: string;
  kind?: DocumentKind;
  /** Compared without regard to case. */
  about?: string;
  since?: string;
  cursor?: string;
}

/** Documents as one reader may see them. What lies in a plane that the reader lacks does not exist. */
export interface DocumentReader {
  /** The latest version, unless one is named. */
  get(key: string, version?: number): Promise<Document | null>;
  find(filter: DocumentFilter): Promise<Page<DocumentSummary>>;
  provenance(key: string, options?: { version?: number; depth?: number }): Promise<Provenance | null>;
}

/** The documents of a session's tenant and data planes. */
export interface DocumentPort extends DocumentReader {
  /** Describes the change for a reviewer. It throws if `edit` would. */
  preview(edit: DocumentEdit): Promise<string>;
  /** Writes the next version at once, so call it only from a privileged tool. */
  edit(edit: DocumentEdit, idempotencyKey: string): Promise<DocumentRef & { plane: string }>;
}

declare module '../../core/types/tool.ts' {
  interface ToolContext {
    /** The tenant's documents in the session's planes. */
    documents: DocumentPort;
  }
}
