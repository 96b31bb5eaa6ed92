// Runs the built command as a user does.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { COMMAND_FLAGS } from '../support/node-flags.ts';

export const CHECKOUT = resolve(import.meta.dirname, '../..');

const OUR_SETTINGS = /^(BRIDLE|TEMPORAL|ANTHROPIC|OPENAI|GEMINI)_|^(npm_command|FORCE_COLOR)$/;
export const CLEAN_ENV = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUR_SETTINGS.test(name)));

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  /** Resolves, with all output so far, once stdout or stderr has `text`. */
  printed(text: string, timeoutMs?: number): Promise<string>;
  ended: Promise<Ended>;
}

export function watch(child: ChildProcessWithoutNullStreams): Running {
  const seen = { stdout: '', stderr: '' };
  let over = false;
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      seen[name] += text;
    });
  }
  const ended = once(child, 'close').then(([code]): Ended => {
    over = true;
    return { code, ...seen };
  });
  async function printed(text: string, timeoutMs = 50_000): Promise<string> {
    for (const deadline = Date.now() + timeoutMs; ; await sleep(10)) {
      const all = seen.stdout + seen.stderr;
      if (all.includes(text)) return all;
      if (over || Date.now() > deadline) throw new Error(`${JSON.stringify(text)} is not in:\n${all}`);
    }
  }
  return { child, printed, ended };
}

export type Project = Awaited<ReturnType<typeof createProject>>;

/** An empty folder in which the package and zod can be imported. `remove` also ends what was started in it. */
export async function createProject(projectEnv: NodeJS.ProcessEnv = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'bridle-cli-'));
  await mkdir(join(folder, 'node_modules'));
  await symlink(CHECKOUT, join(folder, 'node_modules/bridle-harness'));
  await symlink(join(CHECKOUT, 'node_modules/zod'), join(folder, 'node_modules/zod'));
  const started: Running[] = [];

  function start(args: string[], env: NodeJS.ProcessEnv = {}): Running {
    // Node parses extra certificates at every start, and these commands speak only to loopback.
    const options = { cwd: folder, env: { ...CLEAN_ENV, NODE_EXTRA_CA_CERTS: undefined, ...projectEnv, ...env } };
    const command = [...COMMAND_FLAGS, join(CHECKOUT, 'dist/cli/main.js'), ...args];
    const running = watch(spawn(process.execPath, command, options));
    started.push(running);
    return running;
  }

  function run(args: string[], { stdin = '', env = {} } = {}): Promise<Ended> {
    const { child, ended } = start(args, env);
    child.stdin.end(stdin);
    return ended;
  }

  return {
    folder,
    devFile: join(folder, '.bridle/dev.json'),
    start,
    run,
    json: async <Result>(...args: string[]): Promise<Result> => JSON.parse((await run([...args, '--json'])).stdout),
    async remove() {
      for (const { child } of started) child.kill('SIGKILL');
      await Promise.all(started.map(({ ended }) => ended));
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
