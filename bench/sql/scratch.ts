import { randomBytes } from 'node:crypto';
import pg from 'pg';

export interface Scratch {
  url: string;
  client: pg.Client;
}

/** Databases that last for one run, so that none starts with another's memories. */
export async function openScratchSpace(serverUrl: string) {
  const server = new pg.Client(serverUrl);
  await server.connect();
  const made = new Map<string, pg.Client>();
  return {
    async create(script = ''): Promise<Scratch> {
      const name = `bench_${randomBytes(6).toString('hex')}`;
      const url = Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
      await server.query(`create database ${name}`);
      const client = new pg.Client(url);
      made.set(name, client);
      await client.connect();
      await client.query(script);
      // By default `sqlTools` sees the search path, and a script may make schemas of its own.
      const { rows } = await client.query(
        `select string_agg(quote_ident(nspname), ', ' order by oid) as path
         from pg_namespace where nspname !~ '^(pg_|information_schema$)'`,
      );
      await client.query(`alter database ${name} set search_path = ${rows[0].path}; set search_path = ${rows[0].path}`);
      return { url, client };
    },
    async close() {
      for (const [name, client] of made) {
        await client.end();
        await server.query(`drop database ${name} with (force)`);
      }
      await server.end();
    },
  };
}
