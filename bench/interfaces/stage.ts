// The built command, with a home and a database of its own.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import type { DevFile } from '../../cli/dev-file.ts';
import { createClient } from '../../client/index.ts';
import type { Role } from '../../core/types/identity.ts';
import { withoutOwnSettings } from '../child.ts';
import { progress } from '../report.ts';

const BRIDLE = join(import.meta.dirname, '../../dist/cli/main.js');
const CONFIG = join(import.meta.dirname, 'bridle.config.mjs');

export function createStage(home: string, databaseUrl: string, modelUrl: string) {
  const own = { BRIDLE_HOME: home, BRIDLE_DATABASE_URL: databaseUrl, BENCH_MODEL_URL: modelUrl };
  const env = { ...withoutOwnSettings(process.env), ...own };
  const published = (): DevFile => JSON.parse(readFileSync(join(home, 'dev.json'), 'utf8'));
  let stop = async () => {};

  return {
    home,
    published,
    as: (role: Role) => createClient({ url: published().url, apiKey: published().keys[role] }),
    /** Gives what the command printed. Rejects unless it succeeds. */
    bridle: async (...args: string[]) =>
      (await promisify(execFile)(process.execPath, [BRIDLE, ...args], { env, cwd: home, maxBuffer: 2 ** 28 })).stdout,

    /** Resolves when `bridle dev` says that it is ready. */
    async start(): Promise<void> {
      const args = [BRIDLE, 'dev', '--json', '--port', '0', '--config', CONFIG];
      const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
      // Log lines are passed on, and progress is not.
      createInterface(child.stderr).on('line', (line) => line.startsWith('{') && progress(line));
      const exited = once(child, 'exit');
      const kill = () => child.kill();
      process.once('exit', kill);
      stop = async () => {
        process.off('exit', kill);
        kill();
        await exited;
      };
      const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
      if (!String(line).includes('"url"')) throw new Error(`bridle dev did not start: ${line}`);
    },
    stop: () => stop(),
  };
}

export type Stage = ReturnType<typeof createStage>;
