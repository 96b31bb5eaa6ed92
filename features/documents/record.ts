import { z } from 'zod';
import { document, sourcedClaim } from '../../core/types/documents.ts';
import { privateValue } from '../../privacy/schema.ts';

const count = z.int();
const listing = <Item extends z.ZodType>(item: Item) => z.object({ total: count, items: z.array(item) });

/** What a session's document says besides its claims. A list may have fewer `items` than its `total`. */
export const sessionDigest = z.object({
  identity: z.object({
    sessionId: z.string(),
    tenant: z.string(),
    actor: z.string(),
    agent: z.string(),
    audience: z.string(),
    subjectId: z.string().nullable(),
    routeId: z.string(),
    entryChannel: z.string(),
    correlationId: z.string().nullable(),
    parentSessionId: z.string().nullable(),
    previousSessionId: z.string().nullable(),
    dataPlanes: z.array(z.string()),
    startedAt: z.string(),
    closedAt: z.string(),
    closeReason: z.string(),
  }),
  turns: listing(
    z.object({
      turnId: z.string(),
      outcome: z.string(),
      input: z.string().nullable().describe('Null if it reached no model'),
      reply: z.string().nullable(),
      verified: z.boolean(),
    }),
  ),
  totalClaims: count,
  evidence: listing(
    z.object({ label: z.string(), kind: z.string(), seq: count, tool: z.string().nullable(), excerpt: z.string() }),
  ).extend({ byKind: z.record(z.string(), count) }),
  proposals: listing(
    z.object({
      id: z.string(),
      tool: z.string(),
      args: z.string().describe('The start of their JSON'),
      digest: z.string(),
      status: z.string(),
      approvedBy: z.array(z.string()),
      decision: z
        .object({ verdict: z.string(), actor: z.string(), at: z.string(), reason: z.string().nullable() })
        .nullable(),
    }),
  ),
  usage: z.record(z.string(), z.number()),
});
export type SessionDigest = z.infer<typeof sessionDigest>;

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
