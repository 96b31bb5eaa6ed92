// The keys that a home starts with: for each tenant, one actor of each role.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type Client, createClient } from '../../client/index.ts';
import type { Logger } from '../../core/logger.ts';
import { must } from '../../core/session/state.ts';
import { DEFAULT_TENANT, type Role, role } from '../../core/types/identity.ts';
import { type Actors, newApiKey } from '../../store/actors.ts';
import { traceHeaders } from '../../telemetry/turn-trace.ts';
import { BridleError } from '../../values/errors.ts';
import { parseJson } from '../../values/json.ts';
import { writePrivateFile } from '../secrets.ts';

export type RoleKeys = Record<Role, string>;

export interface TenantAccess {
  /** Four different actors. */
  keys: RoleKeys;
  /** A client for each of those keys. */
  clients: Record<Role, Client>;
}

const keyFile = z.record(z.string(), z.partialRecord(role, z.string().min(32)));

function byRole<Value>(make: (name: Role) => Value): Record<Role, Value> {
  return Object.fromEntries(role.options.map((name) => [name, make(name)])) as Record<Role, Value>;
}

/** The keys stay the same across restarts, and one that was revoked stays revoked. */
export async function grantRoleKeys(
  home: string,
  tenants: Iterable<string>,
  actors: Actors,
  logger: Logger,
): Promise<Map<string, RoleKeys>> {
  const path = join(home, 'keys.json');
  const kept = await readKeyFile(path);
  const keys = new Map([...tenants].map((name) => [name, byRole((each) => kept.get(name)?.[each] ?? newApiKey())]));
  await writePrivateFile(path, `${JSON.stringify(Object.fromEntries([...kept, ...keys]), null, 2)}\n`);

  for (const [tenant, ofTenant] of keys) {
    for (const name of role.options) {
      const key = ofTenant[name];
      if ((await actors.grant({ tenant, id: name, role: name }, key)) || (await actors.authenticate(key))) continue;
      logger.warn({ tenant, role: name, path }, 'A role key is revoked. For a new one, remove its entry and restart');
    }
  }
  return keys;
}

async function readKeyFile(path: string): Promise<Map<string, Partial<RoleKeys>>> {
  if (!existsSync(path)) return new Map();
  const json = parseJson(await readFile(path, 'utf8'));
  const parsed = keyFile.safeParse(json.ok && json.value);
  if (parsed.success) return new Map(Object.entries(parsed.data));
  throw new BridleError('invalid_config', `${path} is damaged. Mend it, or remove it to get new keys.`);
}

/** The default tenant's keys and clients, with those of each of `named` under `tenants`. */
export function accessTo(url: string, keysOf: Map<string, RoleKeys>, named: string[]) {
  const accessOf = (tenant: string): TenantAccess => {
    const keys = must(keysOf.get(tenant), `keys of ${tenant}`);
    return { keys, clients: byRole((name) => createClient({ url, apiKey: keys[name], headers: traceHeaders })) };
  };
  return { ...accessOf(DEFAULT_TENANT), tenants: Object.fromEntries(named.map((name) => [name, accessOf(name)])) };
}
