// Actors that an OIDC issuer vouches for.
import { decodeJwt, errors, type JWTPayload, jwtVerify } from 'jose';
import type { Logger } from '../core/logger.ts';
import type { Actor, Role } from '../core/types/identity.ts';
import { OIDC_ACTOR_PREFIX, permissions } from '../resources/access.ts';
import { BridleError } from '../values/errors.ts';
import { describeIssues, isJsonObject } from '../values/json.ts';
import type { Grant } from './grant.ts';
import { keysOfIssuer } from './oidc-keys.ts';

export interface OidcIssuer {
  issuer: string;
  /** Without one, the API takes none of its tokens. */
  audience?: string | string[];
  jwksUrl?: string;
  /** The only tenant that its tokens can act in. */
  tenant?: string;
  /** The path to each claim. */
  claims: { id: string[]; tenant?: string[]; role: string[]; expertise?: string[]; workRole?: string[] };
  /** By value of the role claim. */
  roles: Record<string, Role>;
  clockTolerance: number;
  signIn?: SignInOptions;
}

/** The console as a client of the issuer. */
export interface SignInOptions {
  clientId: string;
  clientSecret?: string;
  label?: string;
  scopes: string[];
  parameters: Record<string, string>;
  lifetime: number;
  recheckEvery: number;
  signOutAtProvider: boolean;
}

export type VerifyToken = (token: string) => Promise<{ actor: Actor; grant: Grant }>;

const ASYMMETRIC = 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519'.split(' ');

/** An actor has one role. A token that gives several gets the first of these. */
const PRECEDENCE: Role[] = ['admin', 'reviewer', 'operator', 'auditor'];

export const isJwt = (bearer: string) => bearer.split('.').length === 3;

const invalid = (why: string) => new BridleError('unauthenticated', `This token is not valid: ${why}`);

export function oidcVerifier(issuers: Record<string, OidcIssuer>, logger: Logger): VerifyToken {
  const known = Object.entries(issuers).map(([name, options]) => ({
    name,
    options,
    keys: keysOfIssuer(name, options.issuer, options.jwksUrl, logger),
  }));

  return async (token) => {
    try {
      const { iss } = decodeJwt(token);
      const found = known.find(({ options }) => options.issuer === iss);
      if (!found) throw invalid('the config does not name its issuer');
      const { issuer, audience, clockTolerance } = found.options;
      if (audience === undefined) throw invalid('the config gives its issuer no audience');
      const { payload } = await jwtVerify(token, found.keys, {
        issuer,
        audience,
        algorithms: ASYMMETRIC,
        requiredClaims: ['exp', 'sub'],
        clockTolerance: clockTolerance / 1000,
      });
      const expiresAt = Number(payload.exp) * 1000 + clockTolerance;
      // The library rounds the time down to whole seconds.
      if (Date.now() >= expiresAt) throw invalid('it has expired');
      return {
        actor: actorOf(found.name, found.options, payload, 'This token'),
        grant: { keyId: null, expiresAt, holds: async () => true },
      };
    } catch (error) {
      // A TypeError is the library's refusal of a key that is too weak for the token's algorithm.
      throw error instanceof errors.JOSEError || error instanceof TypeError ? invalid(error.message) : error;
    }
  };
}

export const claimAt = (payload: JWTPayload, path: string[] | undefined) =>
  path?.reduce<unknown>((at, key) => (isJsonObject(at) && Object.hasOwn(at, key) ? at[key] : undefined), payload) ??
  undefined;

/** Maps the claims of a bearer token, or of a sign-in. A refusal names them as `source`. */
export function actorOf(name: string, issuer: OidcIssuer, payload: JWTPayload, source: string): Actor {
  const { claims, roles, tenant: pinned } = issuer;
  const read = (path: string[] | undefined) => claimAt(payload, path);
  const readAll = (path: string[] | undefined) => [read(path) ?? []].flat();
  const forbidden = (problem: string) => new BridleError('forbidden', `${source} ${problem}`);

  const [id, idClaim] = [read(claims.id), claims.id.join('.')];
  if (typeof id !== 'string' || !/^[ -~]{1,255}$/.test(id))
    throw new BridleError('unauthenticated', `${source} is not valid: ${idClaim} must be up to 255 ASCII characters`);
  if (idClaim === 'email' && String(payload.email_verified) === 'false')
    throw forbidden('has an email address that is not verified');

  const tenant = claims.tenant ? read(claims.tenant) : pinned;
  if (typeof tenant !== 'string' || tenant !== (pinned ?? tenant))
    throw forbidden('names no tenant that its issuer may act in');
  const values = readAll(claims.role);
  const given = Object.entries(roles).flatMap(([value, role]) => (values.includes(value) ? [role] : []));
  const role = PRECEDENCE.find((each) => given.includes(each));
  if (!role) throw forbidden('has no role in Bridle');

  const expertise = claims.expertise && readAll(claims.expertise);
  const parsed = permissions.safeParse({ role, expertise, workRole: read(claims.workRole) });
  if (!parsed.success) throw forbidden(`has a claim that Bridle cannot use: ${describeIssues(parsed.error.issues)}`);
  return { tenant, id: `${OIDC_ACTOR_PREFIX}${name}:${id}`, ...parsed.data };
}
