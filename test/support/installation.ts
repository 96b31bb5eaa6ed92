import { randomBytes } from 'node:crypto';
import { cpSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import pg from 'pg';
import { inject } from 'vitest';
import type { Database } from '../../store/database.ts';
import { openEmbedded } from '../../store/embedded.ts';
import { openStore, type Store } from '../../store/index.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { rulesOfBuild } from '../../workers/features.ts';
import { loadSigningKey } from '../../workers/secrets.ts';

const SERVER_URL = process.env.BRIDLE_DATABASE_URL;
export const ON_POSTGRES = Boolean(SERVER_URL);

export interface Installation {
  home: string;
  env: { TEMPORAL_ADDRESS: string; BRIDLE_DATABASE_URL?: string };
  remove(): Promise<void>;
}

export const newHome = () => mkdtemp(join(inject('scratch'), 'home-'));

/** A home and an empty database: a new one on the server in BRIDLE_DATABASE_URL if that is set, else PGlite. */
export async function newInstallation(): Promise<Installation> {
  const home = await newHome();
  const env = { TEMPORAL_ADDRESS: inject('temporalAddress') };
  if (!SERVER_URL) {
    cpSync(inject('databaseTemplate'), join(home, 'database'), { recursive: true });
    return { home, env, remove: () => rm(home, { recursive: true, force: true }) };
  }
  const name = `bridle_test_${randomBytes(8).toString('hex')}`;
  await administer(`create database ${name}`);
  const url = Object.assign(new URL(SERVER_URL), { pathname: name }).href;
  return {
    home,
    env: { ...env, BRIDLE_DATABASE_URL: url, BRIDLE_ENCRYPTION_KEY: randomBytes(32).toString('base64') },
    remove: () => administer(`drop database ${name} with (force)`),
  };
}

async function administer(sql: string): Promise<void> {
  const client = new pg.Client(SERVER_URL);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

export type StoreWork = (store: Store, database: Database) => Promise<unknown>;

/** On PGlite, no harness may be running on the installation. */
export function openDatabase({ home, env: { BRIDLE_DATABASE_URL: url } }: Installation): Promise<Database> {
  return url ? connectPostgres(url, console) : openEmbedded(join(home, 'database'));
}

/** Opens the store with no worker and no dispatcher. */
export async function withStore(installation: Installation, work: StoreWork): Promise<void> {
  const database = await openDatabase(installation);
  try {
    await work(
      await openStore(database, await loadSigningKey(installation.home, {}), console, rulesOfBuild()),
      database,
    );
  } finally {
    await database.close();
  }
}
