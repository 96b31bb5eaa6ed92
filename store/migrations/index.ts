import { BridleError } from '../../values/errors.ts';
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
import { recovery } from './001-recovery.ts';
import { skills } from './001-skills.ts';
import { spend } from './001-spend.ts';
import { telephony } from './001-telephony.ts';
import { webhooks } from './001-webhooks.ts';
import { batches } from './002-batches.ts';
import { credentials } from './002-credentials.ts';
import { holds } from './002-holds.ts';
import { jobs } from './002-jobs.ts';
import { unsafeMemories } from './002-memory.ts';
import { outages } from './002-outages.ts';
import { schedules } from './002-schedules.ts';
import { slack } from './002-slack.ts';
import { sso } from './002-sso.ts';
import { turnWaiters } from './002-turn-waiters.ts';
import { waits } from './002-waits.ts';
import { wording } from './002-wording.ts';

/**
 * A released migration never changes: add the next one. If earlier releases can run on its schema, as they must for
 * a rolling upgrade, it sets its row's `serves_from` to the oldest schema version that such a release may expect.
 */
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
    recovery +
    a2a,
  wording +
    unsafeMemories +
    outages +
    holds +
    turnWaiters +
    credentials +
    waits +
    schedules +
    jobs +
    batches +
    slack +
    sso,
];

/** Brings the `bridle` schema up to date, or up to an earlier version. Several processes may do so at once. */
export async function migrate(database: Database, wanted = MIGRATIONS.length): Promise<void> {
  const schema = await readSchema(database);
  const problem = tooNew(schema);
  if (problem) throw new BridleError('setup_failed', problem);
  if (schema.version >= wanted) return;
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
      serves_from integer,
      applied_at timestamptz not null default now()
    );
    ${steps.join('')}`);
}

/** Why this release cannot run on the database as it is. */
export async function schemaProblem(database: Database): Promise<string | undefined> {
  const schema = await readSchema(database);
  if (schema.version >= MIGRATIONS.length) return tooNew(schema);
  return `The database has schema version ${schema.version}, and this Bridle needs ${MIGRATIONS.length}. Run \`bridle db migrate\`.`;
}

export const schemaVersion = async (database: Database) => (await readSchema(database)).version;

interface Schema {
  version: number;
  servesFrom: number;
}

function tooNew({ version, servesFrom }: Schema): string | undefined {
  if (servesFrom <= MIGRATIONS.length) return undefined;
  return `The database has schema version ${version}, and this Bridle knows only up to ${MIGRATIONS.length}. Upgrade Bridle.`;
}

async function readSchema(database: Database): Promise<Schema> {
  const [table] = await database.query<{ name: string | null }>(
    "select to_regclass('bridle.migrations')::text as name",
  );
  const latest = `select version, coalesce(serves_from, version) as "servesFrom" from bridle.migrations
    order by version desc limit 1`;
  const [schema] = table?.name ? await database.query<Schema>(latest) : [];
  return schema ?? { version: 0, servesFrom: 0 };
}
