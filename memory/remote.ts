// Services that help recall, and that memory can do without.

import { errorFields, type Logger } from '../core/logger.ts';
import { Withheld } from './outlet.ts';

const REST_MS = 15_000;

export class RemoteError extends Error {
  override readonly name = 'RemoteError';
  readonly code: number;

  constructor(status: number) {
    super(`The service answered ${status}`);
    this.code = status;
  }
}

/** The service is up, and will never take this request. */
export function isRefusal(error: unknown): boolean {
  return error instanceof RemoteError && [400, 413, 422].includes(error.code);
}

/** Rejects at the timeout, without stopping `work`. */
export function within<Result>(timeoutMs: number, work: Promise<Result>): Promise<Result> {
  const late = AbortSignal.timeout(timeoutMs);
  return new Promise((resolve, reject) => {
    late.onabort = () => reject(late.reason);
    work.then(resolve, reject);
  });
}

export async function postJson(
  { url, apiKey }: { url: string; apiKey?: string },
  path: string,
  body: object,
  timeoutMs: number,
): Promise<unknown> {
  const target = new URL(url);
  target.pathname = target.pathname.replace(/\/$/, '') + path;
  const response = await fetch(target, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
    body: JSON.stringify(body),
    redirect: 'error',
    signal: AbortSignal.timeout(timeoutMs),
  });
  if (response.ok) return response.json();
  await response.body?.cancel();
  throw new RemoteError(response.status);
}

/** After a failure the service is left alone for a while, so that an outage does not cost every turn a timeout. */
export function createBreaker(service: string, logger: Logger) {
  let restUntil = 0;
  return {
    /** Gives undefined if `work` fails or is not tried. */
    async attempt<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
      if (Date.now() < restUntil) return undefined;
      try {
        return await work();
      } catch (error) {
        if (error instanceof Withheld) return undefined;
        if (!isRefusal(error)) restUntil = Date.now() + REST_MS;
        logger.warn({ service, ...errorFields(error) }, 'Memory goes on without a service that failed');
        return undefined;
      }
    },
    reset(): void {
      restUntil = 0;
    },
  };
}
