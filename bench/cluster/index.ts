// Bridle as it is deployed, on one machine: PostgreSQL, Temporal, and API and worker processes of the built CLI.
import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { must } from '../../core/session/state.ts';
import { type Audience, DEFAULT_TENANT } from '../../core/types/identity.ts';
import { createActors } from '../../store/actors.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { grantRoleKeys, type RoleKeys } from '../../workers/local/role-keys.ts';
import { withoutOwnSettings } from '../child.ts';
import { type BridleProcess, bridleProcess, CLI } from './bridle.ts';
import type { Member } from './member.ts';
import { type Postgres, startPostgres } from './postgres.ts';
import { type Temporal, temporalIn } from './temporal.ts';

export type { BridleProcess, Member };

export interface ClusterOptions {
  /** The path of the config file that every process loads. */
  config: string;
  apis: number;
  workers: number;
  /** What each worker serves. Default `operator`. */
  audiences?: Audience[];
  /** Tenants besides the default one that get keys. The config must name them. */
  tenants?: string[];
  /** Further variables for the API and worker processes. */
  env?: NodeJS.ProcessEnv;
  /** Temporal's dynamic configuration, each as `key=value`. */
  temporalSettings?: string[];
}

export interface Cluster {
  postgres: Postgres;
  temporal: Temporal;
  apis: BridleProcess[];
  workers: BridleProcess[];
  /** One key of each role, by default of the default tenant. */
  keys(tenant?: string): RoleKeys;
  /** Ends every server, paused or not, and removes its files. They also end with this process. */
  stop(): Promise<void>;
}

export async function startCluster(options: ClusterOptions): Promise<Cluster> {
  const { audiences = ['operator'], tenants = [] } = options;
  const postgres = await startPostgres();
  const folder = await mkdtemp(join(tmpdir(), 'bridle-cluster-'));
  const removeFolder = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  process.once('exit', removeFolder);
  const temporal = await temporalIn(folder, options.temporalSettings);
  const env = {
    ...withoutOwnSettings(process.env),
    BRIDLE_DATABASE_URL: postgres.url,
    TEMPORAL_ADDRESS: temporal.address,
    BRIDLE_SIGNING_KEY: generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
    ...options.env,
  };
  const processes = (name: string, length: number, args: string[]) =>
    Promise.all(
      Array.from({ length }, (_, index) =>
        bridleProcess(`${name}-${index + 1}`, [...args, '--config', resolve(options.config)], folder, env),
      ),
    );
  const apis = await processes('api', options.apis, ['serve']);
  const workers = await processes('worker', options.workers, ['worker', '--audience', audiences.join()]);

  const releases: (() => Promise<void>)[] = [];
  for (const member of [postgres, temporal, ...apis, ...workers]) {
    const { pause } = member;
    member.pause = async () => {
      const release = await pause();
      releases.push(release);
      return release;
    };
  }
  async function stop(): Promise<void> {
    await Promise.all(releases.map((release) => release()));
    await Promise.all([...apis, ...workers, temporal].map((member) => member.kill()));
    await postgres.remove();
    process.off('exit', removeFolder);
    removeFolder();
  }

  try {
    await allOrFirstError([temporal.start(), promisify(execFile)(process.execPath, [CLI, 'db', 'migrate'], { env })]);
    const database = await connectPostgres(postgres.url, console);
    const keys = await grantRoleKeys(folder, [DEFAULT_TENANT, ...tenants], createActors(database), console).finally(
      database.close,
    );
    await allOrFirstError([...apis, ...workers].map((member) => member.start()));
    const keysOf = (tenant = DEFAULT_TENANT) => must(keys.get(tenant), `keys of ${tenant}`);
    return { postgres, temporal, apis, workers, keys: keysOf, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Waits for all even if one fails, so that nothing starts after the clean-up. */
async function allOrFirstError(starts: Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(starts);
  await Promise.all(starts);
}
