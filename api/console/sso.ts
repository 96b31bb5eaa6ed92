// Single sign-on: a sign-in lasts while the identity provider goes on vouching for the same actor.
import { must } from '../../core/session/state.ts';
import type { Actor } from '../../core/types/identity.ts';
import type { Recheck, SsoSignIn } from '../../store/sso-sign-ins.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import type { ApiServices } from '../context.ts';
import { actorOf } from '../oidc.ts';
import { CONSOLE_PATH } from './pages.ts';
import type { Attempt, SsoIssuer } from './sso-provider.ts';

const KEY_ID_PREFIX = 'sso_';

/** Stands where a key's id would. It is the same at each sign-in, so a person's unsent actions wait for them. */
export const keyIdOfPerson = ({ tenant, id }: Actor) => KEY_ID_PREFIX + digestOf([tenant, id]).slice(-20);

export const isKeyIdOfPerson = (keyId: string) => keyId.startsWith(KEY_ID_PREFIX);

export const nameIn = ({ name, email, preferred_username }: JsonObject) =>
  [email, preferred_username, name].find((each) => typeof each === 'string');

const ended = (why: string) => new BridleError('unauthenticated', why);

function issuerNamed({ oidc }: ApiServices, name: string): SsoIssuer | undefined {
  return Object.hasOwn(oidc, name) && oidc[name]?.signIn ? (oidc[name] as SsoIssuer) : undefined;
}

async function connectTo(services: ApiServices, name: string) {
  const issuer = issuerNamed(services, name);
  if (!issuer) throw new BridleError('not_found', `The config has no provider named "${name}" to sign in with`);
  const { providerOf } = await import('./sso-provider.ts');
  return { issuer, provider: providerOf(name, issuer, services.logger) };
}

/** Each provider has an address of its own, so that one's answer cannot pass for another's. */
export const attemptAt = (origin: string, provider: string, secret: string): Attempt => ({
  redirectUri: `${origin}${CONSOLE_PATH}/sso/${provider}`,
  secret,
});

export async function beginSso(services: ApiServices, name: string, attempt: Attempt, askAgain: boolean) {
  return (await connectTo(services, name)).provider.signInUrl(attempt, askAgain);
}

function personOf(services: ApiServices, name: string, issuer: SsoIssuer, claims: JsonObject): Actor {
  const account = `Your account (${nameIn(claims) ?? claims.sub})`;
  const actor = actorOf(name, issuer, claims, account);
  if (!services.tenants.has(actor.tenant)) throw new BridleError('forbidden', `${account} is of an unknown tenant`);
  return { ...actor, expertise: actor.expertise?.toSorted() };
}

export async function completeSso(
  services: ApiServices,
  name: string,
  attempt: Attempt,
  query: string,
): Promise<SsoSignIn> {
  const { issuer, provider } = await connectTo(services, name);
  const tokens = await provider.redeem(attempt, query);
  const { sub, exp } = must(tokens.claims(), 'ID token');
  const claims = await provider.claimsOf(tokens, sub);
  const actor = personOf(services, name, issuer, claims);
  services.logger.info({ oidc: name, tenant: actor.tenant, actor: actor.id, role: actor.role }, 'A person signed in');
  await services.store.ssoSignIns.noteRights(actor, actor);

  const { lifetime, recheckEvery } = issuer.signIn;
  const { refresh_token: refreshToken, id_token: idToken } = tokens;
  const signIn = {
    provider: name,
    actor,
    claims,
    idToken: must(idToken, 'ID token'),
    expiresAt: Date.now() + lifetime,
  };
  if (refreshToken) return { ...signIn, refreshToken, recheckAt: Date.now() + recheckEvery };
  services.logger.warn({ oidc: name }, 'The provider gave no refresh token, so the sign-in ends with its ID token');
  return { ...signIn, recheckAt: null, expiresAt: Math.min(signIn.expiresAt, exp * 1000) };
}

function rightsNow(services: ApiServices, { provider, actor }: SsoSignIn, issuer: SsoIssuer, claims: JsonObject) {
  try {
    const person = personOf(services, provider, issuer, claims);
    return person.tenant === actor.tenant && person.id === actor.id ? person : null;
  } catch (error) {
    if (error instanceof BridleError) return null;
    throw error;
  }
}

const recheckWith =
  (services: ApiServices): Recheck =>
  async (signIn, save) => {
    if (!issuerNamed(services, signIn.provider)) return;
    const { issuer, provider } = await connectTo(services, signIn.provider);
    const { label = signIn.provider, recheckEvery } = issuer.signIn;
    try {
      const tokens = await provider.refresh(must(signIn.refreshToken, 'refresh token'));
      const { refresh_token: refreshToken = signIn.refreshToken, id_token: idToken = signIn.idToken } = tokens;
      // The earlier token may be spent, even if what follows fails.
      const renewed = { ...signIn, refreshToken, idToken };
      await save(renewed);
      const claims = await provider.claimsOf(tokens, String(signIn.claims.sub));
      await services.store.ssoSignIns.noteRights(signIn.actor, rightsNow(services, signIn, issuer, claims));
      await save({ ...renewed, claims, recheckAt: Date.now() + recheckEvery });
    } catch (error) {
      if (!(error instanceof BridleError && error.code === 'unauthenticated')) throw error;
      const { tenant, id: actor } = signIn.actor;
      services.logger.info({ oidc: signIn.provider, tenant, actor }, 'A provider ended a sign-in');
      await services.store.ssoSignIns.noteRights(signIn.actor, null);
      await save({ ...signIn, recheckAt: null, endedBecause: `${label} has ended your sign-in` });
    }
  };

/** Throws the reason if the sign-in holds no longer. Its claims are mapped afresh, so a change to the config holds too. */
export async function ssoHolder(services: ApiServices, secret: string): Promise<SsoSignIn> {
  const signIn = await services.store.ssoSignIns.read(secret, recheckWith(services));
  const issuer = signIn && issuerNamed(services, signIn.provider);
  if (!signIn || !issuer) throw ended('Your sign-in has ended');
  if (Date.now() >= signIn.expiresAt) throw ended('Your sign-in has expired');
  if (signIn.endedBecause) throw ended(signIn.endedBecause);
  try {
    if (digestOf(personOf(services, signIn.provider, issuer, signIn.claims)) === digestOf(signIn.actor)) return signIn;
  } catch (error) {
    throw error instanceof BridleError ? ended(error.message) : error;
  }
  throw ended('Your access has changed, so you need to sign in again');
}

/** Gives the page at which the provider ends its own session. The sign-in ends even if the provider is down. */
export async function endSso(services: ApiServices, secret: string, origin: string): Promise<string | undefined> {
  const signIn = await services.store.ssoSignIns.remove(secret);
  if (!signIn) return undefined;
  const { tenant, id: actor } = signIn.actor;
  services.logger.info({ oidc: signIn.provider, tenant, actor }, 'A person signed out');
  const { issuer, provider } = await connectTo(services, signIn.provider);
  const [url] = await Promise.allSettled([
    issuer.signIn.signOutAtProvider ? provider.signOutUrl(signIn.idToken, `${origin}${CONSOLE_PATH}/`) : undefined,
    signIn.refreshToken && provider.revoke(signIn.refreshToken),
  ]);
  return url.status === 'fulfilled' ? url.value : undefined;
}
