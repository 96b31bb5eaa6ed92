import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { claimHome } from '../workers/local/home.ts';
import { devFilePath, usualHome } from './dev-file.ts';

/** Takes the home's lock to be sure that the file is stale, and so fails if a harness is running there. */
export async function removeStaleDevFile(): Promise<void> {
  if (!existsSync(devFilePath())) return;
  const home = await claimHome(usualHome());
  await rm(devFilePath(), { force: true }).finally(home.release);
}
