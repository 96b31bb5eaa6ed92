// How a session's evidence becomes a document's source.

import { z } from 'zod';
import { documentSource } from '../../core/types/documents.ts';
import type { Evidence } from '../../core/types/resources.ts';
import { parseJson } from '../../values/json.ts';
import { quoteLongNumbers } from '../../values/numbers.ts';
import type { DocumentRef } from './schema.ts';

export const DOCUMENT_READ_NAMES = [
  'search_docs',
  'get_doc',
  'get_entity_profile',
  'list_recent_changes',
  'walk_provenance',
  'get_aggregate_intelligence',
] as const;
export type DocumentReadName = (typeof DOCUMENT_READ_NAMES)[number];

const ref = documentSource.omit({ type: true });
const readResult = z.union([
  ref.transform((one) => [one]),
  z.object({ documents: z.array(ref) }).transform(({ documents }) => documents),
]);

/** The documents in what a document tool returned. */
export function documentsIn(result: unknown): DocumentRef[] {
  return readResult.safeParse(result).data ?? [];
}

export function documentsBehind({ kind, tool, text }: Evidence & { text: string }): DocumentRef[] {
  if (kind !== 'tool_result' || !DOCUMENT_READ_NAMES.some((name) => name === tool)) return [];
  const parsed = parseJson(quoteLongNumbers(text));
  return parsed.ok ? documentsIn(parsed.value) : [];
}
