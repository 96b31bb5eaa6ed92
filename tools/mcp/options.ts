import { basename } from 'node:path';
import { unescape as decode } from 'node:querystring';
import { z } from 'zod';
import { credentialName } from '../../core/types/identity.ts';
import { type Duration, timeout } from '../../values/duration.ts';
import { BridleError } from '../../values/errors.ts';
import { describeIssues, isJsonObject, type JsonObject } from '../../values/json.ts';
import { isSecureUrl } from '../../values/secure-url.ts';
import { parseToolOptions, type ToolOptions } from '../options.ts';
import { type Redact, redactor } from '../secrets.ts';
import { type OAuthOptions, type OAuthSettings, oauthOptions } from './oauth-options.ts';

export type McpOptions = (
  | {
      url: string | URL;
      headers?: Record<string, string>;
      oauth?: OAuthOptions;
      /** The user's credential to send as the bearer token of each call. Any other authorization then only lists. */
      credential?: string;
      command?: never;
    }
  | {
      command: string | readonly string[];
      args?: readonly string[];
      env?: Record<string, string>;
      cwd?: string;
      url?: never;
      credential?: never;
    }
) & {
  /** What logs and problems call the server. The default is its host, or its program. */
  name?: string;
  /** Put in front of each tool's name. */
  prefix?: string;
  /** How long connecting and listing the tools may take. */
  connectTimeout?: Duration;
  /** Only these of its tools, by the server's own names. Default: all. */
  include?: readonly string[];
  /** Tools to leave out, by the server's own names. */
  exclude?: readonly string[];
  /** Keyed by the server's own names, without `prefix`. */
  tools?: Record<string, Partial<ToolOptions<JsonObject>>>;
};

export type Endpoint =
  | { url: URL; headers: Record<string, string>; oauth: OAuthSettings | undefined }
  | { command: string; args: string[]; env: Record<string, string>; cwd: string | undefined };

type Rules = ReturnType<typeof parseToolOptions>;

export interface Server {
  name: string;
  /** How a sentence about the server starts. */
  label: string;
  endpoint: Endpoint;
  /** The name of the user's credential that calls are made with. */
  credential: string | undefined;
  connectTimeoutMs: number;
  prefix: string;
  include: string[] | undefined;
  exclude: string[];
  configured: Map<string, Rules>;
  /** The rules of a tool that the config does not mention. */
  defaults: Rules;
  /** Removes secrets. Apply it to any text that Bridle did not write itself. */
  redact: Redact;
}

const shared = {
  name: z.string().min(1).max(128).optional(),
  prefix: z
    .string()
    .regex(/^[\w.:/-]{0,64}$/, 'expected up to 64 letters, digits and _ . : / -')
    .default(''),
  include: z.array(z.string()).optional(),
  exclude: z.array(z.string()).default([]),
  tools: z.record(z.string(), z.looseObject({})).default({}),
};

const overHttp = z.strictObject({
  ...shared,
  url: z.preprocess(String, z.url({ protocol: /^https?$/, error: 'expected an http or https URL' })),
  headers: z
    .record(
      z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
      z
        .string()
        .trim()
        .regex(/^[\t\x20-\x7e]*$/, 'expected one line of ASCII'),
    )
    .default({}),
  oauth: oauthOptions.optional(),
  credential: credentialName.optional(),
  connectTimeout: timeout.prefault('10s'),
});

const overStdio = z.strictObject({
  ...shared,
  command: z.preprocess(
    (command) => (typeof command === 'string' ? [command] : command),
    z.tuple([z.string().min(1)], z.string(), 'expected a program, or an array of a program and its arguments'),
  ),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  cwd: z.string().min(1).optional(),
  credential: z
    .never('needs a url. A command is one process for all users, so it cannot act as one of them')
    .optional(),
  connectTimeout: timeout.prefault('30s'),
});

export function parseMcpOptions(options: unknown): Server {
  if (!isJsonObject(options) || 'url' in options === 'command' in options) throw invalid('give either url or command');
  const parsed = ('url' in options ? overHttp : overStdio).safeParse(options);
  if (!parsed.success) throw invalid(describeIssues(parsed.error.issues));
  const { data } = parsed;
  const { endpoint, defaultName, secrets } = 'url' in data ? httpEndpoint(data) : stdioEndpoint(data);
  const name = data.name ?? defaultName;
  return {
    name,
    label: `MCP server ${JSON.stringify(name)}`,
    endpoint,
    credential: data.credential,
    connectTimeoutMs: data.connectTimeout,
    prefix: data.prefix,
    include: data.include,
    exclude: data.exclude,
    configured: new Map(Object.entries(data.tools).map(([tool, given]) => [tool, rulesOf(tool, given)])),
    defaults: rulesOf(name, {}),
    redact: redactor(secrets),
  };
}

function invalid(problem: string): BridleError {
  return new BridleError('invalid_config', `mcp(): ${problem}`);
}

function rulesOf(tool: string, given: Record<string, unknown>): Rules {
  return parseToolOptions(tool, { ...given, tier: given.tier ?? 'irreversible' });
}

function httpEndpoint(options: z.output<typeof overHttp>) {
  const url = new URL(options.url);
  const { username, password } = url;
  const headers = new Headers(options.headers);
  // fetch refuses a URL that holds credentials.
  if ((username || password) && !headers.has('authorization')) {
    headers.set('authorization', `Basic ${Buffer.from(decode(`${username}:${password}`)).toString('base64')}`);
  }
  url.username = '';
  url.password = '';
  const { oauth } = options;
  if (oauth && headers.has('authorization')) throw invalid('oauth: give no other authorization, in headers or in url');
  if (oauth && !isSecureUrl(url.href)) throw invalid('oauth: url must be https://, or http:// on loopback');
  if (options.credential && !isSecureUrl(url.href))
    throw invalid('credential: url must be https://, or http:// on loopback');
  const inUrl = [username, password, url.pathname, ...url.search.slice(1).split('&')];
  return {
    endpoint: { url, headers: Object.fromEntries(headers), oauth },
    defaultName: url.host,
    secrets: [
      ...headers.values(),
      ...inUrl,
      ...inUrl.map(decode),
      ...url.searchParams.values(),
      oauth?.clientSecret ?? '',
    ],
  };
}

function stdioEndpoint({ command: [command, ...leading], args: trailing, env, cwd }: z.output<typeof overStdio>) {
  const args = [...leading, ...trailing];
  return {
    endpoint: { command, args, env, cwd },
    // A program with a space in it may be a whole command line, arguments and all.
    defaultName: /\s/.test(command) ? 'command' : basename(command),
    secrets: [...args, ...Object.values(env)],
  };
}
