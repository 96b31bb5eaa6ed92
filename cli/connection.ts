import { ApiError, type Client, createClient } from '../client/index.ts';
import type { Role } from '../core/types/identity.ts';
import { DEFAULT_TENANT } from '../core/types/tenant.ts';
import { messageOf } from '../values/text.ts';
import { type DevFile, devFilePath, readDevFile } from './dev-file.ts';
import { CliError } from './failure.ts';

export interface Connection {
  url: string;
  /** `dev.json` has a key for each role. The environment has one key, which serves for all. */
  source: 'dev.json' | 'environment';
  keys: string[];
  as(role: Role): Client;
}

export function findConnection(tenant?: string): Connection | undefined {
  const { BRIDLE_URL: url, BRIDLE_API_KEY: apiKey } = process.env;
  if (url || apiKey) {
    if (!url || !apiKey) {
      throw new CliError('invalid_config', 'Set both BRIDLE_URL and BRIDLE_API_KEY, or neither to use `bridle dev`.');
    }
    if (!/^https?:\/\/[^@]+$/.test(url) || !URL.canParse(url)) {
      throw new CliError(
        'invalid_config',
        'BRIDLE_URL must be an http:// or https:// address with no user name in it.',
      );
    }
    if (/[^!-~]/.test(apiKey.trim())) {
      throw new CliError('invalid_config', 'BRIDLE_API_KEY has a space or a non-ASCII character in it; copy it again.');
    }
    if (tenant !== undefined) {
      throw new CliError('usage', '--tenant picks keys from dev.json; BRIDLE_API_KEY already belongs to one tenant.');
    }
    return {
      url,
      source: 'environment',
      keys: [apiKey.trim()],
      as: () => createClient({ url, apiKey: apiKey.trim() }),
    };
  }
  const file = readDevFile();
  if (!file) return undefined;
  const keys = keysOf(file, tenant);
  return {
    url: file.url,
    source: 'dev.json',
    keys: Object.values(keys),
    as: (role) => createClient({ url: file.url, apiKey: keys[role] }),
  };
}

function keysOf({ keys, tenants }: DevFile, tenant = DEFAULT_TENANT): DevFile['keys'] {
  const known = new Map(Object.entries({ [DEFAULT_TENANT]: { keys }, ...tenants }));
  const found = known.get(tenant);
  if (found) return found.keys;
  throw new CliError('usage', `--tenant: there is no tenant "${tenant}". There are: ${[...known.keys()].join(', ')}.`);
}

/** Runs `use` with the harness that the environment or `dev.json` names. */
export async function withConnection<Result>(
  tenant: string | undefined,
  use: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const connection = findConnection(tenant);
  if (!connection) {
    throw new CliError(
      'not_running',
      `Bridle is not running here (there is no ${devFilePath()}); start \`bridle dev\`, or set BRIDLE_URL and BRIDLE_API_KEY.`,
    );
  }
  return use(connection).catch((error) => Promise.reject(explain(connection, error)));
}

/** Adds the fix to an error that means the harness is gone or is not the one that was meant. */
export function explain({ url, source }: Connection, error: unknown): unknown {
  const local = source === 'dev.json';
  if (error instanceof ApiError && error.code === 'unauthenticated') {
    const fix = local
      ? `the key was revoked, or ${devFilePath()} is out of date, so start \`bridle dev\` again`
      : 'check BRIDLE_API_KEY';
    return new CliError(error.code, `${url} does not accept the API key; ${fix}.`);
  }
  // This is how `fetch` reports every network failure.
  if (!(error instanceof TypeError && error.cause instanceof Error)) return error;
  const cause = 'code' in error.cause ? error.cause.code : messageOf(error.cause);
  const fix = local ? 'start `bridle dev`' : 'start it, or correct BRIDLE_URL';
  return new CliError('not_running', `Bridle is not running at ${url} (${cause}); ${fix}.`);
}
