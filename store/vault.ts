import { EncryptJWT, jwtDecrypt } from 'jose';
import type { Vault } from '../core/types/tool.ts';
import { BridleError } from '../values/errors.ts';
import type { Json } from '../values/json.ts';
import { type Database, scopeTo } from './database.ts';
import { getKnowledge, INSTALLATION, removeKnowledge, replaceKnowledge } from './knowledge.ts';

/** Keys of 32 bytes each. The first encrypts, and any decrypts. */
export type EncryptionKeys = [Uint8Array, ...Uint8Array[]];

/** A secret is a JWE that names its own place, so that it cannot be moved to another's. */
export const sealSecret = (keys: EncryptionKeys, place: string, value: Json): Promise<string> =>
  new EncryptJWT({ value }).setProtectedHeader({ alg: 'dir', enc: 'A256GCM' }).setSubject(place).encrypt(keys[0]);

export async function openSecret(keys: EncryptionKeys, place: string, sealed: string): Promise<Json> {
  const opened = await Promise.any(
    keys.map((key) => jwtDecrypt<{ value: Json }>(sealed, key, { subject: place })),
  ).catch(() => {
    throw new BridleError('invalid_config', 'It was encrypted with a key that is not in BRIDLE_ENCRYPTION_KEY.');
  });
  return opened.payload.value;
}

export function createVault(database: Database, keys: EncryptionKeys): Vault {
  const scope = scopeTo(database, INSTALLATION);
  return {
    async read(name) {
      const sealed = await getKnowledge<string>(scope, 'secret', name);
      return sealed === undefined ? undefined : openSecret(keys, name, sealed);
    },
    write: async (name, value) => replaceKnowledge(scope, 'secret', name, await sealSecret(keys, name, value)),
    remove: (name) => removeKnowledge(scope, 'secret', name),
    exclusively: (name, work) => database.exclusively(`bridle.secret.${name}`, work),
  };
}
