import type { Problem } from '../core/types/resources.ts';

/** A page on the API's own origin that has signed in gives `signIn`, and its browser adds the cookie. */
export type ClientOptions = {
  url: string;
  /** Further headers for each request, such as a `traceparent`. */
  headers?(): Record<string, string>;
  /** How long one request may wait, as `Retry-After` asks, while it is `overloaded` or `rate_limited`. Default 30,000. */
  retryForMs?: number;
  /** After this, a POST that has no `signal` of its own rejects with a `TimeoutError`. It may still take effect. */
  timeoutMs?: number;
} & ({ apiKey: string } | { signIn: { csrfToken: string; keyId: string } });

export interface RequestOptions {
  /** Repeating a request with the same key does nothing new, and gets the same session, turn or decision. */
  idempotencyKey?: string;
  signal?: AbortSignal;
}

/** The API answered with a problem. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  readonly code: string;
  readonly problem: Problem;
  /** From `Retry-After`. */
  readonly retryAfterMs: number | undefined;

  constructor(problem: Problem, retryAfterMs?: number) {
    super(problem.detail);
    this.status = problem.status;
    this.code = problem.code;
    this.problem = problem;
    this.retryAfterMs = retryAfterMs;
  }
}

export type Query = Record<string, string | number | undefined>;

/** A request that is refused with one of these codes has stored nothing, so it is safe to repeat. */
const SHED = ['overloaded', 'rate_limited'];

export function createTransport(options: ClientOptions) {
  const { url, retryForMs = 30_000, timeoutMs } = options;
  const credentials: Record<string, string> =
    'signIn' in options
      ? { 'bridle-csrf': options.signIn.csrfToken, 'bridle-key-id': options.signIn.keyId }
      : { authorization: `Bearer ${options.apiKey}` };

  async function send(path: string, query: Query, init: RequestInit): Promise<Response> {
    const target = new URL(url.replace(/\/$/, '') + path);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) target.searchParams.set(name, `${value}`);
    const giveUpAt = Date.now() + retryForMs;
    for (;;) {
      const response = await fetch(target, {
        ...init,
        headers: { ...options.headers?.(), ...credentials, ...init.headers },
      });
      if (response.ok) return response;
      const error = await errorOf(response, url);
      // Callers that were refused together must not all come back together.
      const waitMs = (error.retryAfterMs ?? Number.POSITIVE_INFINITY) + Math.random() * 1000;
      if (!SHED.includes(error.code) || Date.now() + waitMs > giveUpAt) throw error;
      await pause(waitMs, init.signal);
    }
  }

  return {
    send,
    get: async <Result>(path: string, query: Query = {}) => (await (await send(path, query, {})).json()) as Result,
    async post<Result>(path: string, body: unknown, request: RequestOptions = {}) {
      const { idempotencyKey, signal = timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined } = request;
      const headers = {
        'content-type': 'application/json',
        ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
      };
      return (await (
        await send(path, {}, { method: 'POST', headers, body: JSON.stringify(body), signal })
      ).json()) as Result;
    },
  };
}

async function errorOf(response: Response, url: string): Promise<ApiError> {
  const { status, statusText: title, headers } = response;
  const retryAfterMs = Number.parseInt(headers.get('retry-after') ?? '', 10) * 1000;
  if (headers.get('content-type')?.includes('problem+json'))
    return new ApiError((await response.json()) as Problem, Number.isNaN(retryAfterMs) ? undefined : retryAfterMs);
  await response.body?.cancel();
  const detail = `${url} answered ${status} ${title}`;
  return new ApiError({ type: 'about:blank', title, status, code: 'http_error', detail });
}

/** Ends early if `signal` aborts, after which the next `fetch` rejects. */
function pause(ms: number, signal?: AbortSignal | null): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

export type Transport = ReturnType<typeof createTransport>;
