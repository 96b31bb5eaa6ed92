// A session's record as an auditor gets it.
import { z } from 'zod';
import { recordedEvent } from '../core/events/recorded.ts';
import { canonical, digestOf } from '../values/digest.ts';
import { jsonObject } from '../values/json.ts';
import { divergenceCause, replayVerdict } from './replays.ts';

export const BUNDLE_FORMAT = 'bridle-audit-bundle';
export const BUNDLE_FORMAT_VERSION = 2;

/** One run of a session's workflow. `history` is in the JSON form that Temporal's own tools read. */
export const workflowRun = z.strictObject({ runId: z.string(), history: z.object({ events: z.array(jsonObject) }) });
export type WorkflowRun = z.infer<typeof workflowRun>;

export const storedRules = z.strictObject({
  packed: z.string().describe('The script, gzipped and in base64'),
  signatures: z.array(z.string()).describe('By the keys that were used with it'),
});
export type StoredRules = z.infer<typeof storedRules>;

export const bundleProfile = z.enum(['full', 'federal']);
export type BundleProfile = z.infer<typeof bundleProfile>;

export const auditBundle = z.strictObject({
  format: z.literal(BUNDLE_FORMAT),
  formatVersion: z.literal([1, BUNDLE_FORMAT_VERSION]),
  profile: bundleProfile.describe("'federal' has no bodies, manifests or rules"),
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
  rules: z
    .record(z.string(), storedRules)
    .optional()
    .describe('By hash, those that wrote the events. Format 1 has none'),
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

/** Covers the head, and everything else in the bundle but the signature itself. */
export function bundleStatement({ signature: _, ...bundle }: AuditBundle): string {
  return canonical(['bundle', digestOf(bundle)]);
}
