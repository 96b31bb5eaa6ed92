// Who is signed in. All tabs share the sign-in, and each acts as one of its keys.
import { createClient } from '../../client/index.ts';
import type { SignIn } from '../../resources/sign-in.ts';
import { messageOf } from '../../values/text.ts';
import { observable } from './observable.ts';
import { clearSnapshot } from './snapshot.ts';

export type Persona = SignIn['actors'][number];

const SIGN_IN = 'bridle.signIn';
const ACTING = 'bridle.acting';

function stored(): SignIn | null {
  const kept: SignIn | null = JSON.parse(localStorage.getItem(SIGN_IN) ?? 'null');
  if (!kept || Date.parse(kept.expiresAt) > Date.now()) return kept;
  void clearSnapshot();
  return null;
}

export const currentSignIn = observable(stored());
export const actingKeyId = observable(sessionStorage.getItem(ACTING));

addEventListener('storage', ({ key }) => {
  if (key !== SIGN_IN) return;
  currentSignIn.set(stored());
  // This tab may have stored an answer between the other's sign-out and hearing of it.
  if (!currentSignIn.get()) void clearSnapshot();
});

/** What was read under one sign-in is never shown under another. */
async function replace(signIn: SignIn | null): Promise<void> {
  // All in one go, or an answer that arrived in between would be stored after the clearing.
  const cleared = clearSnapshot();
  localStorage.setItem(SIGN_IN, JSON.stringify(signIn));
  currentSignIn.set(signIn);
  await cleared;
}

export function actAs(keyId: string): void {
  sessionStorage.setItem(ACTING, keyId);
  actingKeyId.set(keyId);
}

export function clientFor({ csrfToken }: SignIn, keyId: string) {
  return createClient({ url: location.origin, signIn: { csrfToken, keyId }, timeoutMs: 30_000 });
}

export async function signInWithKey(apiKey: string): Promise<void> {
  await replace(await createClient({ url: location.origin, apiKey }).signIn.withKey());
}

/** Takes a link's code out of the address. */
export function takeLinkCode(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  if (code) history.replaceState(null, '', location.pathname);
  return code;
}

/** Gives the reason if it fails. */
export function redeemLink(code: string): Promise<string | undefined> {
  return createClient({ url: location.origin, apiKey: '' })
    .signIn.withCode(code)
    .then(replace)
    .then(() => undefined, messageOf);
}

/** The API has refused this key of this sign-in. Any others go on. */
export function dropKey({ csrfToken }: SignIn, keyId: string): void {
  const signIn = stored();
  if (signIn && signIn.csrfToken !== csrfToken) return;
  const actors = signIn?.actors.filter((actor) => actor.keyId !== keyId) ?? [];
  void replace(signIn && actors.length > 0 ? { ...signIn, actors } : null);
}

/** It waits for no answer, which may never come: the cookie is worth nothing without the token that this forgets. */
export async function signOut(signIn: SignIn, keyId: string): Promise<void> {
  void Promise.allSettled([clientFor(signIn, keyId).signIn.end()]);
  await replace(null);
}
