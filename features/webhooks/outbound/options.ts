import { z } from 'zod';
import { retryOptions } from '../../../core/types/retry.ts';
import { sha256 } from '../../../values/digest.ts';
import { duration } from '../../../values/duration.ts';
import { fromEnvironment } from '../../../values/from-environment.ts';
import { isSecureUrl } from '../../../values/secure-url.ts';
import { webhookEvent } from '../schema.ts';

const SECRET_PREFIX = 'whsec_';

const url = z
  .string()
  .refine(isSecureUrl, 'expected an https: URL, or http: on loopback, with no user or password')
  .transform((text) => new URL(text));

const keyOf = (secret: string) => Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64');

function isSecret(secret: unknown): boolean {
  if (typeof secret !== 'string') return false;
  const key = keyOf(secret);
  return key.length >= 24 && key.length <= 64 && secret === SECRET_PREFIX + key.toString('base64');
}

const secrets = z.custom<string | string[]>(
  (given) => [given].flat().length > 0 && [given].flat().every(isSecret),
  `expected '${SECRET_PREFIX}' and 24 to 64 bytes in base64. Make one with: echo ${SECRET_PREFIX}$(openssl rand -base64 32)`,
);

const webhook = z
  .strictObject({
    url,
    /** Several, while you change from one to another. */
    secret: fromEnvironment(secrets),
    events: z.array(webhookEvent).min(1).default(webhookEvent.options),
    /** Each event of a proposal also carries the proposal, with its arguments and its digest. */
    includeProposal: z.boolean().default(false),
    timeout: duration.refine((ms) => ms <= 60_000, 'may be at most a minute').prefault('15s'),
    retry: retryOptions({ attempts: 18, initialDelay: '5s', maxDelay: '4h' }),
  })
  .transform(({ url, secret, events, includeProposal, timeout, retry }) => ({
    endpoint: sha256(url.href).slice(0, 16),
    url,
    keys: [secret].flat().map(keyOf),
    events: new Set<string>(events),
    includeProposal,
    timeoutMs: timeout,
    retry,
  }));

export const webhooksOptions = z.array(webhook).default([]);

export type Webhook = z.output<typeof webhook>;
