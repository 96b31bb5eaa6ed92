// What hosted PostgreSQL services do differently, on a relay before the suite's server.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { SILENT } from '../../core/logger.ts';
import { DatabaseConnectionError } from '../../store/database.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { sqlTools } from '../../tools/sql/index.ts';
import { UnreachableError } from '../../values/errors.ts';
import { hasFeature } from '../support/features.ts';
import { type Installation, newInstallation, ON_POSTGRES } from '../support/installation.ts';
import { callTool } from '../support/mcp-source.ts';

describe.runIf(ON_POSTGRES)('a hosted server', () => {
  let installation: Installation;
  let direct: string;
  let ca: string;
  let key: string;
  beforeAll(async () => {
    installation = await newInstallation();
    direct = installation.env.BRIDLE_DATABASE_URL;
    [ca, key] = ['ca.pem', 'key.pem'].map((name) => join(installation.home, name));
    const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=db.example'.split(' ');
    execFileSync('openssl', [...request, '-out', ca, '-keyout', key], { stdio: 'ignore' });
  });
  afterAll(() => installation.remove());

  /** `greet` gets a client's first message, and gives the stream and the message to go on with. */
  async function behind(greet: (client: Socket, first: Buffer) => [Duplex, Buffer]): Promise<URL> {
    const { hostname, port } = new URL(direct);
    const relay = createServer((socket) =>
      socket.once('data', (first) => {
        const [client, message] = greet(socket, first);
        const upstream = connect(Number(port), hostname);
        upstream.write(message);
        for (const each of [client, upstream]) each.on('error', () => {});
        client.on('close', () => upstream.destroy());
        client.pipe(upstream).pipe(client);
      }),
    );
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void relay.close());
    return Object.assign(new URL(direct), { port: relay.address().port });
  }

  const withTls = () =>
    behind((socket) => {
      socket.write('S');
      return [
        new TLSSocket(socket, { isServer: true, cert: readFileSync(ca), key: readFileSync(key) }),
        Buffer.alloc(0),
      ];
    });
  const connects = (url: string) => connectPostgres(url, SILENT).then(({ close }) => close().then(() => true));

  test('with a certificate of its own is refused with mends that work, and is not waited for', async () => {
    const url = await withTls();
    const error = await connects(`${url}?sslmode=require`).catch((each) => each);
    expect(error.message).toMatch(/self.signed certificate.*sslrootcert=.*sslmode=no-verify/);
    expect(error).not.toBeInstanceOf(UnreachableError);
    await expect(connects(`${url}?sslmode=verify-full&sslrootcert=${ca}`)).rejects.toThrow(
      /for another host.*verify-ca/,
    );
    expect(await connects(`${url}?uselibpqcompat=true&sslmode=verify-ca&sslrootcert=${ca}`)).toBe(true);
    expect(await connects(`${url}?sslmode=no-verify`)).toBe(true);
    await expect(connects(`${url}?sslrootcert=system`)).rejects.toThrow(/In place of sslrootcert=system/);
    await expect(connects(`${direct}?sslmode=verify-full`)).rejects.toThrow(/sslmode=disable/);
  });

  test('gives the SQL tools the same mend', async () => {
    const source = sqlTools({ url: `${await withTls()}?sslmode=verify-full` });
    onTestFinished(() => source.close());
    await expect(callTool(source, 'sql_query', { sql: 'select 1' })).rejects.toThrow(/SELF_SIGNED.*sslrootcert=/);
  });

  test.runIf(hasFeature('public-catalog'))(
    'whose pooler routes by role.project-ref lets the public role in',
    async () => {
      const { asOwner } = await import('../../features/public-catalog/owner.ts');
      const url = await behind((socket, startup) => {
        const routed = Buffer.from(startup.toString('latin1').replace('.projectref\0', '\0'), 'latin1');
        if (routed.length === startup.length) socket.destroy();
        routed.writeInt32BE(routed.length);
        return [socket, routed];
      });
      url.username += '.projectref';
      const created = await asOwner({ BRIDLE_DATABASE_URL: url.href }, (owner) => owner.createRole());
      expect(new URL(created.url).username).toBe(`${created.role}.projectref`);
      expect(await connects(created.url)).toBe(true);
    },
  );

  test('says so when it has turned read-only, or has had no room', async () => {
    const frozen = `${direct}?options=-c default_transaction_read_only=on`;
    const [readOnly, database] = await Promise.all([frozen, direct].map((url) => connectPostgres(url, SILENT)));
    onTestFinished(() => Promise.all([readOnly.close(), database.close()]));
    expect(await readOnly.writeProblem()).toMatch(/is read-only/);
    expect(await database.writeProblem()).toBeUndefined();
    await expect(database.script('do $$ begin raise disk_full; end $$')).rejects.toThrow(DatabaseConnectionError);
    expect(await database.writeProblem()).toMatch(/disk is full/);
  });
});
