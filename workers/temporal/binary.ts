import { execFile } from 'node:child_process';
import { constants, existsSync } from 'node:fs';
import { access, mkdir, mkdtemp, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { tryLock, waitForLock } from 'fs-native-extensions';
import { BridleError } from '../../values/errors.ts';

export type OnProgress = (message: string) => void;

interface Source {
  name: string;
  /** Puts the binary somewhere under an empty folder, and says where. */
  fetch(folder: string): Promise<string>;
}

export const HOW_TO_INSTALL =
  'Install the Temporal CLI so that `temporal` is on PATH (`brew install temporal`, `conda install -c conda-forge ' +
  'temporalio-cli`, or see https://docs.temporal.io/cli#install), or set TEMPORAL_ADDRESS to a running server.';

const cacheFolder = (env: NodeJS.ProcessEnv) => resolve(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'bridle');

/** The Temporal CLI on PATH or in the user's cache, if there is one. */
export async function installedTemporalBinary(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return (await findOnPath('temporal', env)) ?? [join(cacheFolder(env), 'temporal')].find(existsSync);
}

/** The path of the Temporal CLI: the one on PATH, else a copy that is fetched once into the user's cache. */
export async function temporalBinary(onProgress: OnProgress, env: NodeJS.ProcessEnv = process.env): Promise<string> {
  const installed = await installedTemporalBinary(env);
  if (installed) return installed;

  const cache = cacheFolder(env);
  const binary = join(cache, 'temporal');
  try {
    await mkdir(cache, { recursive: true });
    await oneInstallerAtATime(cache, onProgress, async () => {
      if (!existsSync(binary)) await install(await sources(env), cache, binary, onProgress);
    });
  } catch (error) {
    throw new BridleError('setup_failed', `Cannot get Temporal.\n${(error as Error).message}\n${HOW_TO_INSTALL}`);
  }
  return binary;
}

async function oneInstallerAtATime(cache: string, onProgress: OnProgress, work: () => Promise<void>): Promise<void> {
  const lock = await open(join(cache, 'install.lock'), 'a');
  try {
    if (!tryLock(lock.fd)) {
      onProgress('Waiting for another process to install Temporal');
      await waitForLock(lock.fd);
    }
    await work();
  } finally {
    await lock.close();
  }
}

/** The binary gets its name by a rename, so an interrupted install leaves only scratch files for the next to remove. */
async function install(candidates: Source[], cache: string, binary: string, onProgress: OnProgress): Promise<void> {
  const scratch = join(cache, 'installing');
  const failures: string[] = [];
  await mkdir(scratch, { recursive: true });
  try {
    for (const source of candidates) {
      onProgress(`Fetching Temporal from ${source.name} into ${cache} (only once; this can take a few minutes)`);
      try {
        return await rename(await source.fetch(await mkdtemp(join(scratch, 'try-'))), binary);
      } catch (error) {
        failures.push(`From ${source.name}: ${(error as Error).message.trim().slice(-600)}`);
      }
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  throw new Error(failures.join('\n'));
}

async function sources(env: NodeJS.ProcessEnv): Promise<Source[]> {
  const sdk = { name: "Temporal's download site", fetch: downloadWithSdk };
  const conda = (await findOnPath('micromamba', env)) ?? (await findOnPath('conda', env));
  return conda ? [{ name: 'conda-forge', fetch: (folder) => installWithConda(conda, folder, env) }, sdk] : [sdk];
}

async function installWithConda(conda: string, folder: string, env: NodeJS.ProcessEnv): Promise<string> {
  const prefix = join(folder, 'env');
  const onlyCondaForge = ['--override-channels', '--channel', 'conda-forge'];
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, ...onlyCondaForge, 'temporalio-cli'];
  await promisify(execFile)(conda, args, { env });
  return join(prefix, 'bin', 'temporal');
}

/** The SDK downloads only on the way to starting a server, so one is started and stopped. */
async function downloadWithSdk(downloadDir: string): Promise<string> {
  const { TestWorkflowEnvironment } = await import('@temporalio/testing');
  const server = await TestWorkflowEnvironment.createLocal({
    server: { executable: { type: 'cached-download', downloadDir }, startupTimeout: '1 minute' },
  });
  await server.teardown();
  const name = (await readdir(downloadDir)).find((file) => file.startsWith('temporal'));
  if (!name) throw new Error('the download left no program behind');
  return join(downloadDir, name);
}

async function findOnPath(program: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  for (const folder of (env.PATH ?? '').split(delimiter).filter(Boolean)) {
    const path = resolve(folder, program);
    if (await isProgram(path)) return path;
  }
  return undefined;
}

async function isProgram(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}
