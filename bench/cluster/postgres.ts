import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readFile, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { must } from '../../core/session/state.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { commandLine } from '../../workers/temporal/tethered-process.ts';
import { startThrowawayPostgres } from '../database.ts';
import { hold, type Member } from './member.ts';

export interface Postgres extends Member {
  url: string;
  /** Ends the server, and removes its data. */
  remove(): Promise<void>;
}

/** A fault reaches its backends too, as it would if it hit their machine. */
export async function startPostgres(): Promise<Postgres> {
  const server = await startThrowawayPostgres();
  if (!server) throw new Error('This benchmark needs a PostgreSQL server to be installed.');
  const database = await connectPostgres(server.url, console);
  const [row] = await database.query<{ data_directory: string }>('show data_directory').finally(database.close);
  const data = must(row, 'data directory').data_directory;
  const pidFile = join(data, 'postmaster.pid');
  const pid = () => Number.parseInt(readFileSync(pidFile, 'utf8'), 10);
  const [program = ''] = (await readFile(join(data, 'postmaster.opts'), 'utf8')).split(' "');
  const { uid, gid } = await stat(data);

  return {
    name: 'postgres',
    url: server.url,
    pid,
    remove: server.stop,
    async start() {
      // `restart` takes the options of the last start, and starts a server that is not running.
      const args = ['restart', '--pgdata', 'data', '--wait', '--log', 'log'];
      await promisify(execFile)(join(dirname(program), 'pg_ctl'), args, { cwd: dirname(data), uid, gid });
    },
    async kill() {
      // While the postmaster is held it neither starts a backend nor reaps one, so the list stays true.
      const { pids, release } = await hold(pid(), { withChildren: true });
      for (const each of pids.toReversed()) process.kill(each, 'SIGKILL');
      await release();
      for (const each of pids) while (await commandLine(each)) await sleep(10);
      // Where nothing reaps orphans, the next start would take the dead postmaster for a running one.
      await rm(pidFile);
    },
    pause: async () => (await hold(pid(), { withChildren: true })).release,
  };
}
