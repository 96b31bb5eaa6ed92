// The read-only catalog. Sessions and the public process run the same definitions, each on its own reader.
import { z } from 'zod';
import { documentKey, versionNumber } from '../../core/types/documents.ts';
import { BridleError } from '../../values/errors.ts';
import type { DocumentReadName } from './evidence.ts';
import type { DocumentReader } from './port.ts';
import { documentCursor, provenanceDepth, searchText } from './requests.ts';
import { writableKind } from './schema.ts';

export interface DocumentRead<Input extends z.ZodType<object> = z.ZodType<object>> {
  description: string;
  input: Input;
  stage?: 'verify';
  /** Gives one document, or an object with `documents`. */
  run(args: z.output<Input>, documents: DocumentReader): Promise<object>;
}

const read = <Input extends z.ZodType<object>>(definition: DocumentRead<Input>): DocumentRead => definition;

function found<Item>(item: Item | null | undefined, what: string): Item {
  if (!item) throw new BridleError('not_found', `There is no ${what}`);
  return item;
}

export function foundDocument<Item>(item: Item | null | undefined, key: string, version?: number): Item {
  return found(item, `${version ? `version ${version} of a ` : ''}document ${key}`);
}

const limit = (most: number, usual: number) => z.int().min(1).max(most).default(usual);
const name = z.string().min(1).max(200);
const versionOf = { key: documentKey, version: versionNumber.optional().describe('The latest by default') };

export const DOCUMENT_READS: Record<DocumentReadName, DocumentRead> = {
  search_docs: read({
    description: 'Search documents for words, best match first. Each comes with its key and the start of its text.',
    input: z.strictObject({ query: searchText, kind: writableKind.optional(), limit: limit(25, 10) }),
    run: async (filter, documents) => ({ documents: (await documents.find(filter)).items }),
  }),
  get_doc: read({
    description: 'Read a document: its claims, each with its sources.',
    input: z.strictObject(versionOf),
    run: async ({ key, version }, documents) => foundDocument(await documents.get(key, version), key, version),
  }),
  get_entity_profile: read({
    description: 'Read the profile of an entity, such as a supplier.',
    input: z.strictObject({ entity: name.describe("The entity's name, or the key of its profile") }),
    async run({ entity }, documents) {
      const [named] = (await documents.find({ kind: 'entity_profile', about: entity, limit: 1 })).items;
      const profile = await documents.get(named?.key ?? entity);
      return found(profile?.kind === 'entity_profile' ? profile : null, `profile of ${entity}`);
    },
  }),
  list_recent_changes: read({
    description: 'List the documents that were written or changed most recently, newest first.',
    input: z.strictObject({
      since: z.iso
        .datetime({ offset: true })
        .regex(/^(19|2\d)\d\d-/, 'expected a year from 1900 to 2999')
        .optional(),
      kind: writableKind.optional(),
      limit: limit(50, 20),
      cursor: documentCursor.optional().describe("The 'next' of an earlier answer"),
    }),
    async run({ since, ...filter }, documents) {
      const { items, next } = await documents.find({ ...filter, since: since && new Date(since).toISOString() });
      return { documents: items, next };
    },
  }),
  walk_provenance: read({
    description: "Check what a document rests on: follow its claims' sources, and theirs in turn.",
    stage: 'verify',
    input: z.strictObject({ ...versionOf, depth: provenanceDepth.optional().describe('3 by default') }),
    run: async ({ key, ...options }, documents) =>
      foundDocument(await documents.provenance(key, options), key, options.version),
  }),
  get_aggregate_intelligence: read({
    description: 'Read the latest aggregates, such as price or volume statistics, newest first.',
    input: z.strictObject({ metric: name.optional().describe('Any metric by default'), limit: limit(10, 5) }),
    async run({ metric: about, limit }, documents) {
      const { items } = await documents.find({ kind: 'aggregate', about, limit });
      const aggregates = await Promise.all(items.map(({ key, version }) => documents.get(key, version)));
      return { documents: aggregates.filter(Boolean) };
    },
  }),
};
