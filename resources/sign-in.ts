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

export const ssoProvider = z.object({ name: z.string(), label: z.string() });

const provider = z.string().min(1).max(200);

export const newSsoAttempt = z.strictObject({
  provider,
  askAgain: z.boolean().default(false).describe('Has the provider ask who this is, though it may know'),
});

export const ssoAttempt = z.object({
  url: z.string().describe('Send the browser there'),
  secret: z.string().describe('Keep it in the tab until the browser is back'),
});

export const ssoAnswer = z.strictObject({
  provider,
  secret,
  query: z.string().max(16_000).describe('Of the address that the provider sent the browser back to'),
});

export const signOut = z.object({
  url: z.string().optional().describe('Send the browser there, to end its session at the identity provider too'),
});
export type SignOut = z.infer<typeof signOut>;

export const signIn = z.object({
  csrfToken: z.string().describe('Send it as Bridle-CSRF. The cookie is worth nothing without it'),
  expiresAt: z.string(),
  tenant: z.string(),
  actors: z.array(
    permissions.extend({
      role: keyRole,
      id: z.string(),
      name: z.string().optional().describe('From the identity provider'),
      keyId: z.string().describe('Send it as Bridle-Key-Id'),
    }),
  ),
});
export type SignIn = z.infer<typeof signIn>;
