import { createPublicKey, type KeyObject, verify } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { BridleError } from '../../../values/errors.ts';
import { cleanJson, describeIssues, parseJson } from '../../../values/json.ts';
import { quoteLongNumbers } from '../../../values/numbers.ts';

const TOLERANCE_SECONDS = 300;

/** As Telnyx's portal shows it. */
export const publicKey = z
  .base64()
  .refine((key) => Buffer.from(key, 'base64').length === 32, "expected the account's public key: 32 bytes in base64")
  .transform((key) => {
    const x = Buffer.from(key, 'base64').toString('base64url');
    return createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  });

const party = z.object({ phone_number: z.string() });
const message = z.object({
  id: z.string(),
  from: party,
  to: z.array(party),
  text: z.string().nullish(),
  media: z.array(z.unknown()).nullish(),
  /** Set if Telnyx has answered a keyword itself. */
  autoresponse_type: z.string().nullish(),
});
export type InboundMessage = z.infer<typeof message>;

const call = z.object({
  call_control_id: z.string(),
  from: z.string().default(''),
  to: z.string().default(''),
  direction: z.string().optional(),
  client_state: z.string().nullish(),
});

const about = { id: z.string(), occurred_at: z.iso.datetime({ offset: true }) };
const callEvents = z.enum(['call.initiated', 'call.answered', 'call.hangup', 'streaming.failed', 'streaming.stopped']);
const event = z.discriminatedUnion('event_type', [
  z.object({ ...about, event_type: z.literal('message.received'), payload: message }),
  z.object({ ...about, event_type: callEvents, payload: call }),
]);
export type TelnyxEvent = z.infer<typeof event>;
export type CallEvent = Exclude<TelnyxEvent, { event_type: 'message.received' }>;

const envelope = z.object({ data: z.looseObject({ event_type: z.string() }) });

function requireSigned(key: KeyObject, headers: IncomingHttpHeaders, body: Buffer): void {
  const timestamp = String(headers['telnyx-timestamp']);
  const signature = Buffer.from(String(headers['telnyx-signature-ed25519']), 'base64');
  if (!verify(null, Buffer.concat([Buffer.from(`${timestamp}|`), body]), key, signature))
    throw new BridleError('unauthenticated', "telnyx-signature-ed25519: this is not Telnyx's signature of the body");
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS))
    throw new BridleError('unauthenticated', `telnyx-timestamp: it is not within ${TOLERANCE_SECONDS} seconds of now`);
}

function fitting<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (error) throw new BridleError('invalid_request', describeIssues(error.issues));
  return data;
}

/** Undefined for a genuine event of a type that calls for nothing. */
export function readWebhook(key: KeyObject, headers: IncomingHttpHeaders, body: Buffer): TelnyxEvent | undefined {
  requireSigned(key, headers, body);
  const json = parseJson(quoteLongNumbers(body.toString()));
  if (!json.ok) throw new BridleError('invalid_request', `body: it is ${json.problem}`);
  const { data } = fitting(envelope, cleanJson(json.value));
  const matters = data.event_type === 'message.received' || callEvents.safeParse(data.event_type).success;
  return matters ? fitting(event, data) : undefined;
}
