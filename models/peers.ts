import { createRequire } from 'node:module';
import { BridleError } from '../values/errors.ts';

export function isInstalled(name: string): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve(name));
  } catch (error) {
    // A package that can only be imported is found, and then refused.
    return (error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND';
  }
}

/** Throws, with the line that installs them, unless these optional peers are all there. */
export function requirePeers(purpose: string, ...names: string[]): void {
  const missing = names.filter((name) => !isInstalled(name));
  if (missing.length > 0)
    throw new BridleError('setup_failed', `${purpose} needs \`npm install ${missing.join(' ')}\``);
}
