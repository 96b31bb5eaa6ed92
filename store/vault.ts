import { EncryptJWT, jwtDecrypt } from 'jose';
import type { Vault } from '../core/types/tool.ts';
import { BridleError } from '../values/errors.ts';
import type { Json } from '../values/json.ts';
import { type Database, scopeTo } from './database.ts';
import { getKnowledge, INSTALLATION, removeKnowledge, replaceKnowledge } from './knowledge.ts';

/** Keys of 32 bytes each. The first encrypts, and any decrypts. */
export type EncryptionKeys = [Uint8Array, ...Uint8Array[]];

/** Each secret is a JWE that names its own row, so that one cannot be moved to another's. */
export function createVault(database: Database, keys: EncryptionKeys): Vault {
  const scope = scopeTo(database, INSTALLATION);
  return {
    async read(name) {
      const sealed = await getKnowledge<string>(scope, 'secret', name);
      if (sealed === undefined) return undefined;
      const opened = await Promise.any(
        keys.map((key) => jwtDecrypt<{ value: Json }>(sealed, key, { subject: name })),
      ).catch(() => {
        throw new BridleError('invalid_config', 'It was encrypted with a key that is not in BRIDLE_ENCRYPTION_KEY.');
      });
      return opened.payload.value;
    },
    async write(name, value) {
      const token = new EncryptJWT({ value }).setProtectedHeader({ alg: 'dir', enc: 'A256GCM' }).setSubject(name);
      await replaceKnowledge(scope, 'secret', name, await token.encrypt(keys[0]));
    },
    remove: (name) => removeKnowledge(scope, 'secret', name),
    exclusively: (name, work) => database.exclusively(`bridle.secret.${name}`, work),
  };
}
