// Who is signed in. All tabs share the sign-in, and each acts as one of its keys.
import { ApiError, createClient } from '../../client/index.ts';
import type { SignIn } from '../../resources/sign-in.ts';
import { observable } from './observable.ts';
import { clearSnapshot } from './snapshot.ts';

export type Persona = SignIn['actors'][number];

const SIGN_IN = 'bridle.signIn';
const ACTING = 'bridle.acting';
const ENDING = 'bridle.ending';
const EXPIRY_CHECK_MS = 5000;

/** For the requests that come before a sign-in. */
export const anonymous = createClient({ url: location.origin, apiKey: '' });

export const explain = (error: unknown) => (error instanceof ApiError ? error.message : 'Bridle did not answer.');

const stored = (): SignIn | null => JSON.parse(localStorage.getItem(SIGN_IN) ?? 'null');

export const currentSignIn = observable(stored());
export const actingKeyId = observable(sessionStorage.getItem(ACTING));
/** Why the sign-in, or one of its keys, ended when nobody had signed out. */
export const lastEnding = observable(localStorage.getItem(ENDING));

export function noteEnding(reason: string | null): void {
  if (reason) localStorage.setItem(ENDING, reason);
  else localStorage.removeItem(ENDING);
  lastEnding.set(reason);
}

/** The API cannot say so to a page that is offline. A single timer would stand still while the device sleeps. */
function endIfExpired(): void {
  const signIn = stored();
  if (signIn && Date.parse(signIn.expiresAt) <= Date.now()) void replaceSignIn(null, 'Your sign-in has expired');
}
endIfExpired();
setInterval(endIfExpired, EXPIRY_CHECK_MS);

addEventListener('storage', ({ key, newValue }) => {
  if (key === ENDING) lastEnding.set(newValue);
  if (key !== SIGN_IN) return;
  currentSignIn.set(stored());
  // This tab may have stored an answer between the other's sign-out and hearing of it.
  if (!currentSignIn.get()) void clearSnapshot();
});

/** What was read under one sign-in is never shown under another. */
export async function replaceSignIn(signIn: SignIn | null, ending: string | null = null): Promise<void> {
  // All in one go, or an answer that arrived in between would be stored after the clearing.
  const cleared = clearSnapshot();
  noteEnding(ending);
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
  await replaceSignIn(await createClient({ url: location.origin, apiKey }).signIn.withKey());
}

/** Takes a link's code out of the address. */
export function takeLinkCode(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  if (code) history.replaceState(null, '', location.pathname);
  return code;
}

/** Gives the reason if it fails. */
export function redeemLink(code: string): Promise<string | undefined> {
  return anonymous.signIn
    .withCode(code)
    .then(replaceSignIn)
    .then(() => undefined, explain);
}

/** The API has refused this key of this sign-in. Any others go on. */
export function dropKey({ csrfToken }: SignIn, keyId: string, refusal: unknown): void {
  const signIn = stored();
  if (signIn?.csrfToken !== csrfToken) return;
  const actors = signIn.actors.filter((actor) => actor.keyId !== keyId);
  void replaceSignIn(actors.length > 0 ? { ...signIn, actors } : null, explain(refusal));
}

/** It waits for no answer, which may never come: the cookie is worth nothing without the token that this forgets. */
export async function signOut(signIn: SignIn, keyId: string): Promise<void> {
  const ended = clientFor(signIn, keyId)
    .signIn.end()
    .catch(() => undefined);
  await replaceSignIn(null);
  void ended.then((answer) => answer?.url && !currentSignIn.get() && location.assign(answer.url));
}
