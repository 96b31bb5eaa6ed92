// The database role that the public process connects as.
import { randomBytes } from 'node:crypto';
import { unescape as decode } from 'node:querystring';
import pg from 'pg';
import { must } from '../../core/session/state.ts';
import { type Database, scopeTo } from '../../store/database.ts';
import { getKnowledge, INSTALLATION } from '../../store/knowledge.ts';
import { PUBLIC_FUNCTIONS } from '../../store/migrations/001-public.ts';
import { BridleError } from '../../values/errors.ts';

/** Creates the role, or gives it a new password. Roles are shared by a server's databases, hence the id in its name. */
export async function createPublicRole(database: Database, ownerUrl: string): Promise<{ role: string; url: string }> {
  const role = `bridle_public_${await getKnowledge<string>(scopeTo(database, INSTALLATION), 'installation', 'id')}`;
  const password = randomBytes(24).toString('hex');
  const [row] = await database.query<{ name: string; owner: string; known: boolean }>(
    'select current_database() as name, session_user as owner, to_regrole($1) is not null as known',
    [role],
  );
  const { name, owner, known } = must(row, 'database');
  const quoted = pg.escapeIdentifier(role);
  await database.script(`
    ${known ? 'alter' : 'create'} role ${quoted} login password ${pg.escapeLiteral(password)};
    alter role ${quoted} set statement_timeout = '30s';
    grant connect on database ${pg.escapeIdentifier(name)} to ${quoted};
    grant usage on schema bridle to ${quoted};
    grant execute on function ${PUBLIC_FUNCTIONS} to ${quoted};`);

  const url = new URL(ownerUrl);
  // A pooler may route by what follows the role in the user's name, as Supabase's does with `role.project-ref`.
  const given = url.searchParams.get('user') ?? decode(url.username);
  const route = given.startsWith(owner) ? given.slice(owner.length) : '';
  url.pathname = `/${encodeURI(name)}`;
  for (const [field, parameter, value] of [
    ['username', 'user', role + route],
    ['password', 'password', password],
  ] as const) {
    url.searchParams.delete(parameter);
    // A URL for a Unix socket has no host, and so no place for a user before it.
    if (url.host) url[field] = encodeURIComponent(value);
    else url.searchParams.set(parameter, value);
  }
  return { role, url: url.href };
}

/** Refuses a connection that could reach a table, as itself or as any role that it could become or make. */
export async function requireConfinedRole(database: Database): Promise<void> {
  const [reach] = await database.query<{ power: string }>(
    `with reachable as (select * from pg_roles where pg_has_role(session_user, oid, 'member'))
     select 'can act as a superuser, create roles or replicate' as power from reachable
     where rolsuper or rolcreaterole or rolreplication
     union all
     select 'is a member of ' || rolname from reachable
     where rolname in ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')
     union all
     select 'has rights on bridle.' || relname from reachable, pg_class c
     where relnamespace = to_regnamespace('bridle') and relkind in ('r', 'p', 'v', 'm') and (
       relowner = reachable.oid or has_table_privilege(reachable.oid, c.oid, 'delete, truncate, trigger')
       or has_any_column_privilege(reachable.oid, c.oid, 'select, insert, update')
     )
     limit 1`,
  );
  const mend = 'Use the URL that `bridle public role` prints.';
  if (reach) {
    throw new BridleError('setup_failed', `This database role could reach tenant data: it ${reach.power}. ${mend}`);
  }
  const [granted] = await database.query(
    `select from pg_proc where pronamespace = to_regnamespace('bridle') and proname = 'public_admit'
       and has_function_privilege(oid, 'execute')`,
  );
  if (!granted) throw new BridleError('setup_failed', `This database role cannot read the public catalog. ${mend}`);
}
