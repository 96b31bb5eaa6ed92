import { z } from 'zod';
// The summary that every session leaves at its close, and how its claims name their sources.

/** No configuration can give a session this plane, nor can a writer name it: `planeName` has no colon. */
export const SESSION_PLANE = 'bridle:sessions';
export const SESSION_KEY_PREFIX = 'agent_harness_session.';

export const DOCUMENT_LIMITS = {
  claims: 500,
  claimChars: 5000,
  /** The length of all claims together. It keeps the search vector under PostgreSQL's 1 MB. */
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
export const versionNumber = z.int().min(1).max(1_000_000_000);

export const documentSource = z.object({ type: z.literal('document'), key: documentKey, version: versionNumber });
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
