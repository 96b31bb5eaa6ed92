// A user's project, with links to this checkout in place of what `npm install` would fetch.
import { spawn } from 'node:child_process';
import { mkdir, mkdtemp, readFile, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { CHECKOUT, CLEAN_ENV, type Running, watch } from '../cli/bridle.ts';

/** An empty folder. When the test ends, what still runs in it is stopped, and it is removed. */
export async function emptyProject() {
  const folder = await mkdtemp(join(tmpdir(), 'bridle-project-'));
  const running = new Set<Running>();

  /** Ctrl-C, which a terminal sends to the whole group. */
  async function interrupt(command: Running): Promise<void> {
    if (running.has(command) && command.child.pid) process.kill(-command.child.pid, 'SIGINT');
    await command.ended;
  }

  onTestFinished(async () => {
    await Promise.all([...running].map(interrupt));
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  });

  return {
    folder,
    interrupt,
    async install(names: string[]): Promise<void> {
      for (const name of names) {
        const source = name === 'bridle-harness' ? CHECKOUT : join(CHECKOUT, 'node_modules', name);
        await link(source, join(folder, 'node_modules', name));
        const { bin = {} } = JSON.parse(await readFile(join(source, 'package.json'), 'utf8'));
        for (const [program, path] of Object.entries<string>(typeof bin === 'string' ? { [name]: bin } : bin)) {
          await link(join(source, path), join(folder, 'node_modules/.bin', program));
        }
      }
    },
    shell(line: string, extra: NodeJS.ProcessEnv = {}): Running {
      // Offline, npx runs only what is installed.
      const env = { ...CLEAN_ENV, NO_COLOR: '1', npm_config_offline: 'true', npm_config_yes: 'false', ...extra };
      const command = watch(spawn(line, { shell: true, cwd: folder, env, detached: true }));
      running.add(command);
      void command.ended.then(() => running.delete(command));
      return command;
    },
  };
}

async function link(source: string, path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await symlink(source, path);
}
