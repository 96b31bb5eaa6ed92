// The options for talking with other agents.
import { createPublicKey } from 'node:crypto';
import { z } from 'zod';
import { adjustments } from '../../tools/toolkit.ts';
import { timeout } from '../../values/duration.ts';
import { isSecureUrl } from '../../values/secure-url.ts';

const secureUrl = z.string().refine(isSecureUrl, 'expected an https:// URL, or an http:// one on loopback');

const a2aOptions = z
  .strictObject({
    name: z.string().min(1).max(200).default('Bridle agent'),
    description: z.string().min(1).max(2000).default('Answers requests, with citations.'),
    /** The agent that answers. Default: the one that a session gets if it names none. */
    agent: z.string().optional(),
    /** A partner's session has these in place of the agent's and the tenant's. */
    partnerInstructions: z.string().default('Answer from the public documents.'),
    requireSigning: z.boolean().default(false),
    /** For each key. */
    requestsPerMinute: z.int().min(1).default(600),
  })
  .prefault({});

const publicKey = z.string().transform((pem, context) => {
  try {
    return createPublicKey(pem);
  } catch {
    context.addIssue({ code: 'custom', message: 'expected a public key in PEM form' });
    return z.NEVER;
  }
});

/** How long a call waits for the reply. */
const wait = timeout.refine((ms) => ms <= 600_000, 'may be at most 10m').prefault('60s');

const peer = z.strictObject({
  url: secureUrl.optional(),
  apiKey: z
    .string()
    .regex(/^[!-~]+$/, 'expected a key with no spaces')
    .optional(),
  publicKey: publicKey.optional(),
  requireSigning: z.boolean().optional(),
  description: z.string().min(1).optional(),
  privacy: z.enum(['partial', 'full']).default('partial'),
  wait,
  ask: adjustments.prefault({}),
});

const peersOptions = z
  .record(z.string().regex(/^[A-Za-z][\w-]{0,39}$/, 'expected up to 40 letters, digits, _ and -'), peer)
  .default({});

const brokerOptions = z.strictObject({
  /** What the other side learns once both have committed. */
  identity: z.strictObject({ name: z.string().min(2).max(200), contact: z.string().min(2).max(200).optional() }),
  /** Further words that would give the tenant away: brands, domains, places. */
  aliases: z.array(z.string().trim().min(2)).default([]),
  wait,
  send: adjustments.prefault({}),
  commit: adjustments.prefault({}),
});

const broker = brokerOptions.optional();
const isServed = z.boolean().default(false);

export const options = {
  top: { a2a: a2aOptions, peers: peersOptions },
  tenant: { peers: peersOptions, broker },
  ingress: { a2a: isServed },
};

declare module '../../config/extension.ts' {
  interface TopOptions {
    /** How this installation answers other agents. */
    a2a: typeof a2aOptions;
    /** The other agents that the default tenant knows. */
    peers: typeof peersOptions;
  }
  interface TenantOptions {
    peers: typeof peersOptions;
    broker: typeof broker;
  }
  interface IngressOptions {
    a2a: typeof isServed;
  }
}
