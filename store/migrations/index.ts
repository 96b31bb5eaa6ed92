import { BridleError } from '../../core/errors.ts';
import type { Database } from '../database.ts';
import { a2a } from './001-a2a.ts';
import { access } from './001-access.ts';
import { artifacts } from './001-artifacts.ts';
import { audit } from './001-audit.ts';
import { consoleTables } from './001-console.ts';
import { documents } from './001-documents.ts';
import { gradeboard } from './001-gradeboard.ts';
import { initial } from './001-initial.ts';
import { memory } from './001-memory.ts';
import { profiles } from './001-profiles.ts';
import { publicCatalog } from './001-public.ts';
import { skills } from './001-skills.ts';
import { spend } from './001-spend.ts';
import { telephony } from './001-telephony.ts';
import { webhooks } from './001-webhooks.ts';

/** A released migration never changes: add the next one. */
const MIGRATIONS = [
  initial +
    access +
    consoleTables +
    profiles +
    webhooks +
    documents +
    publicCatalog +
    memory +
    spend +
    artifacts +
    audit +
    gradeboard +
    skills +
    telephony +
    a2a,
];

/** Brings the `bridle` schema up to date, or up to an earlier version. Several processes may do so at once. */
export async function migrate(database: Database, wanted = MIGRATIONS.length): Promise<void> {
  const version = await schemaVersion(database);
  if (version > MIGRATIONS.length) {
    throw new BridleError(
      'setup_failed',
      `The database has schema version ${version}, and this Bridle knows only up to ${MIGRATIONS.length}. Upgrade Bridle.`,
    );
  }
  if (version >= wanted) return;
  const steps = MIGRATIONS.slice(0, wanted).map(
    (sql, index) => `
      do $migration$ begin
        insert into bridle.migrations (version) values (${index + 1}) on conflict do nothing;
        if found then ${sql} end if;
      end $migration$;`,
  );
  await database.script(`
    select pg_advisory_xact_lock(hashtext('bridle.migrations'));
    create schema if not exists bridle;
    create table if not exists bridle.migrations (
      version integer primary key,
      applied_at timestamptz not null default now()
    );
    ${steps.join('')}`);
}

async function schemaVersion(database: Database): Promise<number> {
  const [table] = await database.query<{ name: string | null }>(
    "select to_regclass('bridle.migrations')::text as name",
  );
  if (!table?.name) return 0;
  const [row] = await database.query<{ version: number | null }>(
    'select max(version) as version from bridle.migrations',
  );
  return row?.version ?? 0;
}
