// How a request is addressed and authorised, for any kind of model.
import { z } from 'zod';
import { ModelError } from '../core/types/model.ts';
import { messageOf } from '../values/text.ts';

type TokenSource = () => string | Promise<string>;

export const httpUrl = z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL' });

const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/);
const headerValue = z.string().regex(/^[ -~]*$/, 'expected printable ASCII');

/** The options that a gateway or a cloud needs. */
export const accessOptions = {
  headers: z.record(headerName, headerValue).optional(),
  query: z.record(z.string(), z.string()).optional(),
  /** Called before each request, so it should cache a token until that is about to expire. */
  token: z.custom<TokenSource>((value) => typeof value === 'function', 'expected a function').optional(),
};

export type Access = z.output<z.ZodObject<typeof accessOptions>> & { baseUrl: string; apiKey?: string };

export interface Target {
  url: URL;
  headers: Record<string, string>;
  /** What no error may quote. */
  secrets: string[];
}

/** A provider's own part of a request. */
export interface Route {
  /** Appended to the path of `baseUrl`. It may have a query. */
  path: string;
  /** The header that takes `apiKey`, if it is not a bearer token. */
  keyHeader?: string;
  headers?: Record<string, string | undefined>;
}

const SECRET_NAME = /key|token|auth|secret|sig|password|cookie/i;

/** The values, without a scheme such as `Bearer`, of those headers or parameters whose names say that they are secret. */
export function secretsIn(members: Iterable<[string, string]>): string[] {
  return [...members].flatMap(([name, value]) => (SECRET_NAME.test(name) && value.split(' ').at(-1)) || []);
}

async function freshToken(source: TokenSource): Promise<string> {
  try {
    const token: unknown = await source();
    if (typeof token === 'string' && /^[!-~]+$/.test(token.trim())) return token.trim();
    throw new Error('expected a string of printable ASCII with no spaces');
  } catch (error) {
    throw new ModelError('provider_unavailable', `No token: ${messageOf(error)}`, null, { unbilled: true });
  }
}

/** The user's headers and query win over the provider's. */
export async function targetOf(access: Access, { path, keyHeader, headers: own }: Route): Promise<Target> {
  const url = new URL(access.baseUrl);
  const [pathname, search] = path.split('?');
  url.pathname = url.pathname.replace(/\/+$/, '') + pathname;
  for (const [name, value] of [...new URLSearchParams(search), ...Object.entries(access.query ?? {})]) {
    url.searchParams.set(name, value);
  }

  const key = access.token ? await freshToken(access.token) : access.apiKey;
  const authorization = keyHeader && !access.token ? { [keyHeader]: key } : { authorization: key && `Bearer ${key}` };
  const headers = Object.entries({
    'user-agent': 'bridle',
    ...own,
    ...(key && authorization),
    ...access.headers,
  }).flatMap(([name, value]): [string, string][] => (value === undefined ? [] : [[name.toLowerCase(), value]]));
  const secrets = [...(key ? [key] : []), ...secretsIn([...headers, ...url.searchParams])];
  return { url, headers: Object.fromEntries(headers), secrets };
}
