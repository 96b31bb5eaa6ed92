// The options that let in anyone who has no API key: staff whom an OIDC issuer vouches for, and customers' browsers.
import { z } from 'zod';
import { DEFAULT_TENANT, role } from '../core/types/identity.ts';
import { SIGN_IN_LIMITS } from '../resources/sign-in.ts';
import { timeout } from '../values/duration.ts';
import { isSecureUrl } from '../values/secure-url.ts';
import { configName } from './governance-options.ts';

const secureUrl = z.string().refine(isSecureUrl, 'expected an https:// URL, or an http:// one on loopback');
const word = z.string().min(1);

/** A claim's name, which may have dots in it, or the path to a nested one. */
const claim = z.union([word, z.array(word).min(1)]).transform((path) => [path].flat());

const signIn = z.strictObject({
  clientId: word,
  clientSecret: word.optional(),
  label: word.optional(),
  scopes: z.array(word).default(['profile', 'email']),
  parameters: z.record(word, z.string()).default({}),
  lifetime: timeout.prefault(SIGN_IN_LIMITS.cookieMs),
  recheckEvery: timeout.prefault('5m'),
  signOutAtProvider: z.boolean().default(true),
});

const issuer = z
  .strictObject({
    issuer: secureUrl,
    audience: z.union([word, z.array(word).min(1)]).optional(),
    jwksUrl: secureUrl.optional(),
    tenant: configName.optional(),
    claims: z.strictObject({
      id: claim.prefault('sub'),
      tenant: claim.optional(),
      role: claim,
      expertise: claim.optional(),
      workRole: claim.optional(),
    }),
    roles: z.record(word, role).default(Object.fromEntries(role.options.map((name) => [name, name]))),
    clockTolerance: timeout.prefault('5s'),
    signIn: signIn.optional(),
  })
  .refine(({ audience, signIn }) => audience !== undefined || signIn !== undefined, {
    path: ['audience'],
    error: 'set it to accept bearer tokens, or set signIn for the console',
  })
  .refine(({ tenant, claims }) => tenant !== undefined || claims.tenant !== undefined, {
    path: ['tenant'],
    error: 'pin the issuer to a tenant, or set claims.tenant',
  });

export const oidcOptions = z
  .record(configName, issuer)
  // Listing an issuer twice would make one person two actors, who could meet a quorum alone.
  .refine(
    (all) => new Set(Object.values(all).map((each) => each.issuer)).size === Object.keys(all).length,
    'an issuer may be listed only once',
  );

/** Says so if an issuer is pinned to a tenant that does not exist. */
export function pinProblem(issuers: z.output<typeof oidcOptions>, tenants: string[]): string | undefined {
  const isKnown = (tenant = DEFAULT_TENANT) => tenant === DEFAULT_TENANT || tenants.includes(tenant);
  const stray = Object.entries(issuers).find(([, { tenant }]) => !isKnown(tenant));
  return stray && `oidc.${stray[0]}.tenant: tenants has no "${stray[1].tenant}"`;
}

export const origin = z
  .string()
  .refine(
    (text) => /^https?:[^*]+$/.test(text) && URL.canParse(text) && new URL(text).origin === text,
    "expected an exact origin such as 'https://shop.example', with no path and no wildcard",
  );

export const customerOptions = z.strictObject({
  origins: z.array(origin).default([]),
  messagesPerMinute: z.int().min(1).default(20),
});

export const hostname = z
  .string()
  .refine(
    (text) => URL.parse(`http://${text}`)?.hostname === text,
    "expected a name such as 'bridle.example', with no port",
  );

export const consoleOptions = z.strictObject({ origins: z.array(origin.pipe(secureUrl)).default([]) });

export const trustedProxies = z
  .array(
    z
      .union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], "expected an address or a range, such as '10.0.0.0/8'")
      .refine((range) => !range.endsWith('/0'), 'trusting every address would let a caller choose its own'),
  )
  .default([]);
