// What a document is, as it is stored and as it is read.

import { z } from 'zod';
import type { SourcedClaim } from '../../core/types/documents.ts';
import { type documentSource, sessionDigest, sourcedClaim } from '../../core/types/documents.ts';
import { privateValue } from '../../privacy/schema.ts';

export const PUBLIC_PLANE = 'public';

export const CUSTOMER_PLANE = 'customer';

export const TENANT_PLANE = 'tenant';

export const planeName = z.string().regex(/^[\w.-]{1,64}$/, 'expected up to 64 letters, digits and _ . -');

export const writableKind = z.enum(['document', 'entity_profile', 'aggregate']);

export const documentKind = z.enum([...writableKind.options, 'session']);

export type DocumentKind = z.infer<typeof documentKind>;

export type DocumentRef = Omit<z.infer<typeof documentSource>, 'type'>;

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

/** A version whole, as staff read it. */
export const documentRecord = document.extend({
  author: z.object({ actor: z.string(), sessionId: z.string().optional() }).optional(),
  publicKey: z.string().optional().describe('What the public catalog calls it, once it has been published'),
  publicVariant: z.object({ title: z.string(), claims: z.array(sourcedClaim) }).optional(),
  session: sessionDigest.optional(),
  private: z.array(privateValue).optional().describe('Values in it that masked models are not shown'),
});
export type DocumentRecord = z.infer<typeof documentRecord>;

/** What a `knowledge` row holds in `content`. */
export type DocumentContent = Omit<DocumentRecord, 'key' | 'version' | 'writtenAt'>;
