import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { createJiti } from 'jiti';
import type { Config } from '../config/config.ts';
import { BridleError } from '../values/errors.ts';
import { messageOf } from '../values/text.ts';

const USUAL_NAMES = ['bridle.config.ts', 'bridle.config.mts', 'bridle.config.mjs', 'bridle.config.js'];

export function findConfigFile(given?: string): string | undefined {
  return (given ? [given] : USUAL_NAMES).map((name) => resolve(name)).find(existsSync);
}

/** Loads the default export of the given file, or of `bridle.config.*` in the current folder. */
export async function loadConfigFile(given?: string): Promise<Config> {
  const path = findConfigFile(given);
  if (!path) {
    const missing = given ? `There is no file ${resolve(given)}.` : `There is no bridle.config.ts in ${process.cwd()}.`;
    throw new BridleError('invalid_config', `${missing} \`bridle init\` writes one.`);
  }
  // `nativeModules` are shared with the running harness, and not transpiled again. The config may hold secrets, so no
  // copy of it is cached in the temporary folder.
  const jiti = createJiti(import.meta.url, {
    nativeModules: ['bridle-harness', 'zod'],
    interopDefault: false,
    fsCache: false,
  });
  const exported = await jiti.import<{ default?: Config }>(path).catch((error) => {
    const cause = messageOf(error).replace(
      /\nRequire stack:.*/s,
      '. Install it in this project, or correct the import.',
    );
    throw new BridleError('invalid_config', `Cannot load ${path}: ${cause}`);
  });
  if (exported.default) return exported.default;
  throw new BridleError('invalid_config', `${path} has no default export. Write: export default defineConfig({ … })`);
}
