import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BridleError } from '../core/errors.ts';

/** Readable by its owner only, and never seen half-written. */
export async function writePrivateFile(path: string, content: string): Promise<void> {
  await writeFile(`${path}.new`, content, { mode: 0o600, flush: true });
  await rename(`${path}.new`, path);
}

async function readOrCreate(path: string, create: () => string): Promise<string> {
  if (!existsSync(path)) await writePrivateFile(path, create());
  return readFile(path, 'utf8');
}

/** `BRIDLE_SIGNING_KEY`, else a key that is made once and kept in the home. */
export async function loadSigningKey(home: string, env: NodeJS.ProcessEnv): Promise<KeyObject> {
  const path = join(home, 'signing-key.pem');
  const generate = () => generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  const pem = env.BRIDLE_SIGNING_KEY || (await readOrCreate(path, generate));
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // Reported below, without quoting the key.
  }
  const source = env.BRIDLE_SIGNING_KEY ? 'BRIDLE_SIGNING_KEY' : path;
  throw new BridleError('invalid_config', `${source} is not an Ed25519 private key in PEM form.`);
}
