// What a document is, as it is stored and as it is read.
import { z } from 'zod';

export const PUBLIC_PLANE = 'public';
export const CUSTOMER_PLANE = 'customer';
export const TENANT_PLANE = 'tenant';
/** No configuration can give a session this plane, nor can a writer name it: `planeName` has no colon. */
export const SESSION_PLANE = 'bridle:sessions';
export const SESSION_KEY_PREFIX = 'agent_harness_session.';

export const DOCUMENT_LIMITS = {
  claims: 500,
  claimChars: 5000,
  /** Of all claims together. It keeps the search vector under PostgreSQL's 1 MB. */
  chars: 100_000,
  sourcesPerClaim: 20,
  sources: 2000,
  queryChars: 500,
  provenanceDepth: 10,
  provenanceDocuments: 50,
  provenanceChars: 500_000,
} as const;

export const documentKey = z
  .string()
  .regex(/^\w[\w.:-]{0,99}$/, 'expected up to 100 letters, digits and _ . : -, the first a letter or digit');
export const planeName = z.string().regex(/^[\w.-]{1,64}$/, 'expected up to 64 letters, digits and _ . -');
export const versionNumber = z.int().min(1).max(1_000_000_000);

export const writableKind = z.enum(['document', 'entity_profile', 'aggregate']);
export const documentKind = z.enum([...writableKind.options, 'session']);
export type DocumentKind = z.infer<typeof documentKind>;

export const documentSource = z.object({ type: z.literal('document'), key: documentKey, version: versionNumber });
export type DocumentRef = Omit<z.infer<typeof documentSource>, 'type'>;

export const source = z.discriminatedUnion('type', [
  documentSource,
  z.object({
    type: z.literal('session'),
    sessionId: z.string(),
    label: z.string(),
    seq: z.int().describe('The event that holds the evidence'),
    tool: z.string().optional(),
  }),
  z.object({ type: z.literal('uri'), uri: z.string(), plane: z.string() }),
]);
export type Source = z.infer<typeof source>;

export const sourcedClaim = z.object({ text: z.string(), sources: z.array(source) });
export type SourcedClaim = z.infer<typeof sourcedClaim>;

const heading = z.object({
  key: z.string(),
  version: z.int(),
  kind: documentKind,
  plane: z.string(),
  title: z.string(),
  about: z.string().nullable().describe("A profile's entity, or an aggregate's metric"),
  writtenAt: z.string(),
});

export const documentSummary = heading.extend({ excerpt: z.string() });
export type DocumentSummary = z.infer<typeof documentSummary>;

/** A version as a session or the public reads it: with no author, and only the sources that the reader may see. */
export const document = heading.extend({ claims: z.array(sourcedClaim) });
export type Document = z.infer<typeof document>;

export const provenance = z.object({
  documents: z.array(document).describe('The one asked for, then those that it rests on, nearest first'),
  truncated: z.boolean(),
});
export type Provenance = z.infer<typeof provenance>;

export function refId({ key, version }: DocumentRef): string {
  return `${key}@${version}`;
}

export function documentsCitedBy(claims: SourcedClaim[]): DocumentRef[] {
  const refs = claims.flatMap(({ sources }) => sources.filter((each) => each.type === 'document'));
  return [...new Map(refs.map(({ key, version }) => [refId({ key, version }), { key, version }])).values()];
}
