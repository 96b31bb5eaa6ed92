// Proof that a delivery came from whoever has the secret.
import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Webhook } from 'standardwebhooks';
import { BridleError } from '../../../values/errors.ts';
import { messageOf } from '../../../values/text.ts';

/** Gives what tells the delivery from every other. Only what is signed counts for that. Throws if it is not genuine. */
export type Verifier = (body: Buffer, headers: IncomingHttpHeaders) => string;

export interface HmacScheme {
  header: string;
  prefix: string;
  encoding: 'hex' | 'base64';
}

const refused = (why: string) => new BridleError('unauthenticated', `The signature is not valid: ${why}`);

/** Standard Webhooks. Its timestamp must be within five minutes. */
export function standardVerifier(secrets: string[]): Verifier {
  const keys = secrets.map((secret) => new Webhook(secret));
  return (body, headers) => {
    let failure: unknown;
    for (const key of keys) {
      try {
        key.verify(body, headers as Record<string, string>, { jsonParse: false });
        return String(headers['webhook-id'] ?? headers['svix-id']);
      } catch (error) {
        failure = error;
      }
    }
    throw refused(messageOf(failure));
  };
}

/** HMAC-SHA256 of the body. Nothing else is signed, so equal bodies are one delivery. */
export function hmacVerifier(secrets: string[], { header, prefix, encoding }: HmacScheme): Verifier {
  return (body, headers) => {
    const given = headers[header];
    if (typeof given !== 'string' || !given.startsWith(prefix)) throw refused(`${header} is missing, or malformed`);
    const signature = Buffer.from(given.slice(prefix.length), encoding);
    const fits = (secret: string) => {
      const expected = createHmac('sha256', secret).update(body).digest();
      return signature.length === expected.length && timingSafeEqual(signature, expected);
    };
    if (!secrets.some(fits)) throw refused(`${header} does not match the body`);
    return hash('sha256', body);
  };
}
