// Checks of what a harness runs on. None of them writes, installs or takes a lock.
import { execFile } from 'node:child_process';
import { constants, existsSync } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { failed, note, ok, type Result } from '../../config/finding.ts';
import { messageOf } from '../../values/text.ts';
import { probePostgres, probeTemporal } from '../../workers/checks/probes.ts';
import { HOW_TO_INSTALL, installedTemporalBinary } from '../../workers/temporal/binary.ts';
import { temporalFromEnvironment } from '../../workers/temporal/connect.ts';
import { explain, findConnection } from '../connection.ts';
import { usualHome } from '../dev-file.ts';

export function checkNode(): Result {
  const { node } = process.versions;
  const isRecent = node.localeCompare('20.19', 'en', { numeric: true }) >= 0;
  return isRecent ? ok(node) : failed(`${node} is too old.`, 'Install Node.js 20.19 or later.');
}

export async function checkHome(): Promise<Result> {
  const home = usualHome();
  let nearest = home;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const fix = 'Set BRIDLE_HOME to a folder that you can write to.';
  if (!(await stat(nearest)).isDirectory()) return failed(`${nearest} is not a folder.`, fix);
  return access(nearest, constants.W_OK).then(
    () => ok(nearest === home ? home : `${home} is created at the first start`),
    () => failed(`${nearest} cannot be written to.`, fix),
  );
}

export async function checkTemporal(): Promise<Result> {
  const server = temporalFromEnvironment(process.env);
  if (server) {
    await probeTemporal(server);
    return ok(`${server.address} answers, and has the namespace ${server.namespace}`);
  }
  const binary = await installedTemporalBinary(process.env);
  if (!binary) return note('Not installed yet. The first start fetches it, which needs a network.', HOW_TO_INSTALL);
  return promisify(execFile)(binary, ['--version']).then(
    ({ stdout }) => ok(`${stdout.trim()} at ${binary}`),
    (error) => failed(`${binary} does not run: ${messageOf(error)}`, `Remove it. ${HOW_TO_INSTALL}`),
  );
}

export async function checkDatabase(): Promise<Result> {
  const url = process.env.BRIDLE_DATABASE_URL;
  if (!url) return ok(`embedded, in ${join(usualHome(), 'database')}`);
  return probePostgres(url).then(
    () => ok('the PostgreSQL server in BRIDLE_DATABASE_URL answers'),
    (error) => failed(messageOf(error), 'Start it or correct the URL, or unset it to use the embedded database.'),
  );
}

export async function checkHarness(): Promise<Result> {
  const connection = findConnection();
  if (!connection) return note('Not running.', '`bridle dev` starts it.');
  try {
    await connection.as('operator').me();
  } catch (error) {
    // A dev.json that was left behind is replaced at the next start.
    return (connection.source === 'dev.json' ? note : failed)(messageOf(explain(connection, error)));
  }
  const readiness = await fetch(`${connection.url.replace(/\/$/, '')}/readyz`);
  if (readiness.ok) return ok(`running at ${connection.url}`);
  const { detail } = (await readiness.json()) as { detail: string };
  return failed(`${connection.url} is not ready: ${detail}.`, 'Start that server again, or restart the harness.');
}
