import type { ApiKey } from '../resources/access.ts';
import type { Actors } from '../store/actors.ts';

/** The validity of a request's key or token. An open request is ended once its grant expires or is revoked. */
export interface Grant {
  /** The id of the API key, or of the key that minted the token. */
  keyId: string | null;
  expiresAt: number;
  /** Asks again, through the cache, whether it has been revoked. */
  holds(): Promise<boolean>;
}

/** For whoever holds the key. That may be a thief, so it does not say who revoked it. */
export function whyRefused({ actor, status }: ApiKey): string | undefined {
  if (status === 'active') return undefined;
  return `The key of ${actor} ${status === 'revoked' ? 'was revoked by an admin' : 'has expired'}`;
}

const RECHECK_MS = 1000;

/** Calls `onEnd` once the grant has expired, has been revoked or cannot be checked. Returns what ends the watch. */
export function watchGrant(actors: Actors, grant: Grant, onEnd: () => void): () => void {
  let watching = true;
  const schedule = () => setTimeout(recheck, Math.max(0, Math.min(RECHECK_MS, grant.expiresAt - Date.now()))).unref();
  let timer = schedule();

  async function recheck(): Promise<void> {
    const holds = actors.isLive(grant) && (await grant.holds().catch(() => false));
    if (!watching) return;
    if (holds) timer = schedule();
    else onEnd();
  }

  const unwatch = actors.onRevocation(() => actors.isLive(grant) || onEnd());
  return () => {
    watching = false;
    clearTimeout(timer);
    unwatch();
  };
}
