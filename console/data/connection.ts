// Online means that the API answers. A browser can have a network and still not reach it.
import { onlineManager } from '@tanstack/react-query';
import { useSyncExternalStore } from 'react';
import { ApiError } from '../../client/index.ts';

const PROBE_TIMEOUT_MS = 5000;
const PROBE_AGAIN_MS = 2000;

let probing = false;

/** Asks until the API answers. */
export async function checkConnection(): Promise<void> {
  if (probing) return;
  probing = true;
  const answers = await fetch('/healthz', { cache: 'no-store', signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) }).then(
    ({ ok }) => ok,
    () => false,
  );
  probing = false;
  onlineManager.setOnline(answers);
  clearTimeout(again);
  if (!answers) again = setTimeout(checkConnection, PROBE_AGAIN_MS);
}
let again: ReturnType<typeof setTimeout> | undefined;

onlineManager.setEventListener(() => {
  for (const event of ['online', 'offline']) addEventListener(event, checkConnection);
  return undefined;
});

export const useOnline = () => useSyncExternalStore(onlineManager.subscribe, () => onlineManager.isOnline());

/** A proxy answers 408 to a request that a bad connection has held up. */
const TRY_LATER = [408, 429];

/** The API has considered the request and said no, so repeating it is no use. */
export const isRefusal = (error: unknown): error is ApiError =>
  error instanceof ApiError && error.status < 500 && !TRY_LATER.includes(error.status);

export const isSignedOut = (error: unknown) => error instanceof ApiError && error.status === 401;
