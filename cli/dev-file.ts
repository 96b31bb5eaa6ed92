import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Harness } from '../workers/harness.ts';
import { CliError } from './failure.ts';

/** How client commands find a harness that runs on this machine. It exists only while that harness is ready. */
export interface DevFile extends Pick<Harness, 'url' | 'temporalAddress' | 'temporalUi' | 'keys'> {
  tenants: Record<string, Pick<Harness, 'keys'>>;
}

export const usualHome = () => resolve(process.env.BRIDLE_HOME || '.bridle');
export const devFilePath = () => join(usualHome(), 'dev.json');

export function readDevFile(): DevFile | undefined {
  const path = devFilePath();
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, 'utf8');
  try {
    const file: DevFile = JSON.parse(text);
    if (URL.canParse(file.url) && file.keys) return file;
  } catch {
    // Reported below, without quoting the keys.
  }
  throw new CliError('invalid_config', `${path} is damaged; restart \`bridle dev\` to write it again.`);
}
