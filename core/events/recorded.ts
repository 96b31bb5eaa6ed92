import { z } from 'zod';
import { BridleError } from '../../values/errors.ts';
import { jsonObject } from '../../values/json.ts';
import type { SessionEvent } from './index.ts';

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

export const EVENT_SCHEMA_VERSION = 1;

/** The event as it was written, whatever its version. Its hash and its signature cover this form. */
export function asWritten({
  seq,
  type,
  at,
  source,
  codes: { rules, ...codes },
  body,
  hash,
  signature,
}: RecordedEvent): SessionEvent {
  const optional = { ...(rules !== undefined && { rules }), ...(signature && { signature }) };
  return { seq, type, at, source, data: { ...codes, ...body }, hash, ...optional } as SessionEvent;
}

/** The event as today's rules read it. When the schema version is raised, older events are brought up to it here. */
export function eventOf(recorded: RecordedEvent): SessionEvent {
  const { seq, version } = recorded;
  if (version === EVENT_SCHEMA_VERSION) return asWritten(recorded);
  throw new BridleError(
    'setup_failed',
    `Event ${seq} has schema version ${version}, and this Bridle reads only up to ${EVENT_SCHEMA_VERSION}. Upgrade Bridle.`,
  );
}
