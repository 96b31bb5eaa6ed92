// Keys, as the API takes and returns them.
import { z } from 'zod';
import { keyRole, role } from '../core/types/identity.ts';
import { duration } from '../values/duration.ts';

/** Starts the id of every actor that an OIDC issuer vouches for. */
export const OIDC_ACTOR_PREFIX = 'oidc:';
const RESERVED_PREFIXES = ['bridle:', OIDC_ACTOR_PREFIX];

const MAX_KEY_LIFE_MS = 3650 * 86_400_000;

const tag = z.string().regex(/^\P{C}{1,200}$/u, 'expected up to 200 printable characters');

/** What an actor may do. */
export const permissions = z.object({
  role,
  expertise: z.array(tag).max(200).optional().describe('Tags that proposals are routed by'),
  workRole: tag.optional().describe("Selects the tenant's per-role configuration"),
});

export const newKey = z.strictObject({
  actor: z
    .string()
    .regex(/^[\w.@+:/-]{1,200}$/, 'expected up to 200 letters, digits and _ . @ + : / -')
    .refine(
      (id) => !RESERVED_PREFIXES.some((prefix) => id.toLowerCase().startsWith(prefix)),
      `ids that start with ${RESERVED_PREFIXES.join(' or ')} are reserved`,
    ),
  ...permissions.shape,
  role: keyRole,
  expiresIn: duration
    .refine((ms) => ms <= MAX_KEY_LIFE_MS, 'may be at most 3650d')
    .optional()
    .describe("Milliseconds, or a duration such as '90d'. Without it, the key lasts until it is revoked"),
});
export type NewKey = z.input<typeof newKey>;

export const apiKey = z.object({
  id: z.string(),
  actor: z.string(),
  role: keyRole,
  expertise: z.array(z.string()),
  workRole: z.string().nullable(),
  status: z.enum(['active', 'expired', 'revoked']),
  isLastAdmin: z.boolean().describe("It is an admin's, and the tenant has no other admin key that is active"),
  createdAt: z.string(),
  createdBy: z
    .string()
    .nullable()
    .describe('Null for the role keys of a home, and for one made straight in the database'),
  expiresAt: z.string().nullable(),
  revokedAt: z.string().nullable(),
  revokedBy: z.string().nullable(),
});
export type ApiKey = z.infer<typeof apiKey>;

export const createdKey = apiKey.extend({ key: z.string().describe('Shown only this once') });
export type CreatedKey = z.infer<typeof createdKey>;
