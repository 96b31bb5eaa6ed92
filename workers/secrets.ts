import { createPrivateKey, generateKeyPairSync, type KeyObject, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { EncryptionKeys } from '../store/vault.ts';
import { BridleError } from '../values/errors.ts';

/** Readable by its owner only, and never seen half-written. */
export async function writePrivateFile(path: string, content: string): Promise<void> {
  await writeFile(`${path}.new`, content, { mode: 0o600, flush: true });
  await rename(`${path}.new`, path);
}

async function readOrCreate(path: string, create: () => string): Promise<string> {
  if (!existsSync(path)) await writePrivateFile(path, create());
  return readFile(path, 'utf8');
}

function parseSigningKey(pem: string, source: string): KeyObject {
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // Reported below, without quoting the key.
  }
  throw new BridleError('invalid_config', `${source} is not an Ed25519 private key in PEM form.`);
}

export async function signingKeyFromEnvironment(env: NodeJS.ProcessEnv): Promise<KeyObject | undefined> {
  const { BRIDLE_SIGNING_KEY: pem, BRIDLE_SIGNING_KEY_PATH: path } = env;
  if (pem && path)
    throw new BridleError('invalid_config', 'Set BRIDLE_SIGNING_KEY or BRIDLE_SIGNING_KEY_PATH, not both.');
  if (!path) return pem ? parseSigningKey(pem, 'BRIDLE_SIGNING_KEY') : undefined;
  // The error would quote the path, which is the key itself if the two variables were mixed up.
  const content = await readFile(path, 'utf8').catch(({ code }) => {
    throw new BridleError('invalid_config', `Cannot read the file in BRIDLE_SIGNING_KEY_PATH: ${code}`);
  });
  return parseSigningKey(content, path);
}

/** The key in the environment, else one that is made once and kept in the home. */
export async function loadSigningKey(home: string, env: NodeJS.ProcessEnv): Promise<KeyObject> {
  const path = join(home, 'signing-key.pem');
  const generate = () => generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  return (await signingKeyFromEnvironment(env)) ?? parseSigningKey(await readOrCreate(path, generate), path);
}

/** The keys in the environment. Only the embedded database has a default, since no other process shares it. */
export async function loadEncryptionKeys(env: NodeJS.ProcessEnv, home?: string): Promise<EncryptionKeys> {
  const path = home && !env.BRIDLE_DATABASE_URL && join(home, 'encryption-key');
  const given =
    env.BRIDLE_ENCRYPTION_KEY || (path && (await readOrCreate(path, () => randomBytes(32).toString('base64'))));
  const [first, ...earlier] = (given || '').split(',').map((key) => Buffer.from(key, 'base64'));
  if (first && [first, ...earlier].every(({ length }) => length === 32)) return [first, ...earlier];
  throw new BridleError(
    'invalid_config',
    'Storing a credential, or a login to an MCP server, needs BRIDLE_ENCRYPTION_KEY: 32 bytes in base64, the same for every process (`openssl rand -base64 32` makes a key).',
  );
}
