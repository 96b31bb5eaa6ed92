import { DOCUMENT_LIMITS, type Source } from '../../../core/types/documents.ts';
import type { DocumentReader } from '../port.ts';
import type { DocumentRecord } from '../schema.ts';
import { type Document, documentsCitedBy, type Provenance, refId, TENANT_PLANE } from '../schema.ts';
import type { VersionReader } from './versions.ts';

const USUAL_DEPTH = 3;

export function readerOf(versions: VersionReader): DocumentReader {
  async function get(key: string, version?: number): Promise<Document | null> {
    const [record] = await versions.read([{ key, version }]);
    return record ? asSeenFrom(versions, record) : null;
  }
  return {
    get,
    find: versions.find,
    async provenance(key, { version, depth = USUAL_DEPTH } = {}) {
      const root = await get(key, version);
      return root && walk(get, root, Math.min(depth, DOCUMENT_LIMITS.provenanceDepth));
    },
  };
}

/** A source that the reader may not see leaves no trace, not even a count. */
async function asSeenFrom({ planes, existing }: VersionReader, record: DocumentRecord): Promise<Document> {
  const { key, version, kind, plane, title, about, writtenAt } = record;
  const readable = new Set((await existing(documentsCitedBy(record.claims))).map(refId));
  const has = (needed: string) => planes?.includes(needed) ?? true;
  const isVisible = (source: Source) =>
    source.type === 'document' ? readable.has(refId(source)) : has(source.type === 'uri' ? source.plane : TENANT_PLANE);
  const claims = record.claims.map(({ text, sources }) => ({ text, sources: sources.filter(isVisible) }));
  return { key, version, kind, plane, title, about, writtenAt, claims };
}

/** Breadth first, and only along visible sources, so nothing is reached through a hidden document. */
async function walk(get: DocumentReader['get'], root: Document, depth: number): Promise<Provenance> {
  const reached = [{ document: root, distance: 0 }];
  const seen = new Set([refId(root)]);
  let chars = JSON.stringify(root).length;
  const result = (truncated: boolean) => ({ documents: reached.map(({ document }) => document), truncated });
  for (const { document, distance } of reached) {
    for (const ref of documentsCitedBy(document.claims).filter((each) => !seen.has(refId(each)))) {
      if (distance >= depth || reached.length >= DOCUMENT_LIMITS.provenanceDocuments) return result(true);
      seen.add(refId(ref));
      const cited = await get(ref.key, ref.version);
      if (!cited) continue;
      chars += JSON.stringify(cited).length;
      if (chars > DOCUMENT_LIMITS.provenanceChars) return result(true);
      reached.push({ document: cited, distance: distance + 1 });
    }
  }
  return result(false);
}
