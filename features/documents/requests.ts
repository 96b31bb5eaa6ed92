// What staff and agents may ask to write, and how staff ask to read.

import { z } from 'zod';
import {
  DOCUMENT_LIMITS,
  documentKey,
  documentSource,
  SESSION_KEY_PREFIX,
  versionNumber,
} from '../../core/types/documents.ts';
import { givenPrivateValues } from '../../privacy/schema.ts';
import { positionQuery } from '../../resources/requests.ts';
import { documentKind, PUBLIC_PLANE, planeName, TENANT_PLANE, writableKind } from './schema.ts';

const words = (max: number) => z.string().max(max).regex(/\S/, 'must not be blank');
const title = words(200);

const writableKey = documentKey.refine(
  (key) => !key.startsWith(SESSION_KEY_PREFIX),
  `only the harness writes keys that start with ${SESSION_KEY_PREFIX}`,
);

const claimsOf = <Cited extends z.ZodRawShape>(cited: Cited) =>
  z
    .array(z.strictObject({ text: words(DOCUMENT_LIMITS.claimChars), ...cited }))
    .min(1)
    .max(DOCUMENT_LIMITS.claims);

const newSource = z.discriminatedUnion('type', [
  documentSource.strict(),
  z.strictObject({ type: z.literal('session'), sessionId: z.string().max(64), label: z.string().max(16) }),
  z.strictObject({
    type: z.literal('uri'),
    uri: z.url().max(2000),
    plane: planeName.default(TENANT_PLANE).describe('Who may see that this is a source'),
  }),
]);
export type NewSource = z.output<typeof newSource>;

const newClaims = claimsOf({ sources: z.array(newSource).min(1).max(DOCUMENT_LIMITS.sourcesPerClaim) });

const priorVersion = z.int().min(0).max(999_999_999);
const about = title.optional().describe("A profile's entity, or an aggregate's metric");

export const newDocument = z.strictObject({
  key: writableKey,
  expectedVersion: priorVersion.default(0).describe('The version that this one replaces; 0 for a new document'),
  kind: writableKind.default('document'),
  plane: planeName.default(TENANT_PLANE),
  title,
  about,
  claims: newClaims,
  private: givenPrivateValues.optional().describe('Values in the text to keep from masked models'),
  publicVariant: z
    .strictObject({ title, claims: newClaims })
    .optional()
    .describe('Of an entity profile: the anonymized text that the public catalog shows in its place'),
});
export type NewDocument = z.input<typeof newDocument>;

export const documentEdit = z.strictObject({
  key: writableKey,
  baseVersion: priorVersion.describe('The version that you read and are replacing; 0 for a new document'),
  title: title.optional().describe('Needed for a new document'),
  kind: writableKind.optional(),
  about,
  plane: planeName
    .refine((plane) => plane !== PUBLIC_PLANE, 'only an admin publishes to the public plane')
    .optional()
    .describe("Who can read it. It stays as it is by default, and is 'tenant' for a new document"),
  claims: claimsOf({
    evidence: z
      .array(z.string())
      .min(1)
      .max(DOCUMENT_LIMITS.sourcesPerClaim / 2),
  }).describe('All the claims of the new version, each with the labels that support it, such as "e2"'),
});
export type DocumentEdit = z.output<typeof documentEdit>;

export const searchText = words(DOCUMENT_LIMITS.queryChars);
export const documentCursor = z.string().regex(/^\d{1,18}$/, "expected the 'next' of a page");
export const provenanceDepth = z.int().min(1).max(DOCUMENT_LIMITS.provenanceDepth);

export const documentQuery = z
  .strictObject({
    limit: positionQuery.shape.limit,
    cursor: documentCursor.optional(),
    query: searchText.optional().describe('Search for these words. The answer is one page, best first'),
    kind: documentKind.optional().describe("Sessions' documents are listed only with 'session'"),
    plane: planeName.optional(),
    about,
  })
  .refine(({ query, cursor }) => !(query && cursor), { path: ['cursor'], error: 'a search has only one page' });
export type DocumentQuery = z.input<typeof documentQuery>;

const fromQuery = (schema: z.ZodInt) => z.coerce.number<number>().pipe(schema).optional();
export const versionQuery = z.strictObject({ version: fromQuery(versionNumber) });
export const provenanceQuery = versionQuery.extend({ depth: fromQuery(provenanceDepth) });
export type ProvenanceQuery = z.input<typeof provenanceQuery>;
