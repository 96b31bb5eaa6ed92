// Signing a browser in to the console.
import { z } from 'zod';
import { keyRole } from '../core/types/identity.ts';
import { permissions } from './access.ts';

export const SIGN_IN_LIMITS = { linkMs: 3_600_000, cookieMs: 12 * 3_600_000, keys: 8 } as const;

const secret = z.string().min(1).max(200);

export const newSignInLink = z.strictObject({
  otherKeys: z
    .array(secret)
    .max(SIGN_IN_LIMITS.keys - 1)
    .default([])
    .describe('Further keys of your tenant, whose actors the browser may also act as'),
});
export type NewSignInLink = z.input<typeof newSignInLink>;

export const signInLink = z.object({ url: z.string(), expiresAt: z.string() });
export type SignInLink = z.infer<typeof signInLink>;

export const redemption = z.strictObject({ code: secret });

export const signIn = z.object({
  csrfToken: z.string().describe('Send it as Bridle-CSRF. The cookie is worth nothing without it'),
  expiresAt: z.string(),
  tenant: z.string(),
  actors: z.array(
    permissions.extend({ role: keyRole, id: z.string(), keyId: z.string().describe('Send it as Bridle-Key-Id') }),
  ),
});
export type SignIn = z.infer<typeof signIn>;
