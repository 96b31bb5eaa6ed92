// A session's record as an auditor gets it.
import { z } from 'zod';
import { jsonObject } from '../values/json.ts';
import { divergenceCause, replayVerdict } from './replays.ts';

export const BUNDLE_FORMAT = 'bridle-audit-bundle';
export const BUNDLE_FORMAT_VERSION = 1;

/** An event in the pieces that its hash covers. */
export const recordedEvent = z.strictObject({
  seq: z.int(),
  type: z.string(),
  at: z.string(),
  source: z.string(),
  version: z.int().describe("Of the event's schema"),
  codes: jsonObject,
  body: jsonObject.optional(),
  salt: z.string().optional(),
  withheld: z.literal(true).optional().describe('The export left the body out'),
  commitment: z.string().nullable().describe('The SHA-256 of the salt and the body. Null if it never had a body'),
  hash: z.string(),
  signature: z.string().optional(),
});
export type RecordedEvent = z.infer<typeof recordedEvent>;

/** One run of a session's workflow. `history` is in the JSON form that Temporal's own tools read. */
export const workflowRun = z.strictObject({ runId: z.string(), history: z.object({ events: z.array(jsonObject) }) });
export type WorkflowRun = z.infer<typeof workflowRun>;

export const bundleProfile = z.enum(['full', 'federal']);
export type BundleProfile = z.infer<typeof bundleProfile>;

export const auditBundle = z.strictObject({
  format: z.literal(BUNDLE_FORMAT),
  formatVersion: z.literal(BUNDLE_FORMAT_VERSION),
  profile: bundleProfile.describe("'federal' has no bodies and no manifests"),
  session: z.strictObject({ tenant: z.string(), id: z.string() }),
  head: z.strictObject({ seq: z.int(), hash: z.string() }),
  exported: z.strictObject({
    at: z.string(),
    by: z.string(),
    harnessVersion: z.string(),
    replay: z
      .strictObject({ verdict: replayVerdict, cause: divergenceCause.nullable() })
      .describe('What a full replay said of the stored record, with every body that it has'),
  }),
  signature: z.string().describe('Covers everything else in the bundle'),
  publicKeys: z.record(z.string(), z.string()).describe('PEM, by key id'),
  events: z.array(recordedEvent),
  manifests: z.record(z.string(), jsonObject),
  runs: z.array(workflowRun).describe('Oldest first'),
});
export type AuditBundle = z.infer<typeof auditBundle>;

export const bundleQuery = z.strictObject({
  profile: bundleProfile.optional().describe("Default 'federal' for a session of that audience, else 'full'"),
});
export type BundleQuery = z.input<typeof bundleQuery>;

export const signingKey = z.object({
  id: z.string(),
  fingerprint: z.string(),
  pem: z.string(),
  since: z.string(),
  withdrawnAt: z.string().nullable(),
});
export type SigningKey = z.infer<typeof signingKey>;
