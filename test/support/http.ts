import type { TestHarness } from './harness.ts';

interface Options {
  /** Default: the admin's. Null sends none. */
  key?: string | null;
  /** A string is sent as it is. */
  body?: unknown;
  headers?: Record<string, string>;
}

/** Sends a request that the typed client would not. `route` is such as `POST /v1/sessions`. */
export async function send(harness: TestHarness, route: string, options: Options = {}) {
  const { key = harness.keys.admin, body, headers } = options;
  const [method, path] = route.split(' ');
  const response = await fetch(harness.url + path, {
    method,
    body: typeof body === 'string' ? body : JSON.stringify(body),
    headers: {
      ...(key !== null && { authorization: `Bearer ${key}` }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...headers,
    },
  });
  const text = await response.text();
  const isJson = response.headers.get('content-type')?.includes('json');
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}
