import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { progress } from './report.ts';

/** Installs a folder's packages on first use, and again when its lock file changes. */
export function installPeers(folder = join(import.meta.dirname, 'peers')): void {
  const lock = readFileSync(join(folder, 'package-lock.json'));
  const installedLock = join(folder, 'node_modules', '.installed-lock');
  if (existsSync(installedLock) && readFileSync(installedLock).equals(lock)) return;

  progress('Installing the peers');
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd: folder,
    stdio: ['ignore', process.stderr, process.stderr],
  });
  writeFileSync(installedLock, lock);
}
