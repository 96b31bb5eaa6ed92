import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { sha256 } from '../core/digest.ts';
import { type Database, scopeTo } from './database.ts';
import { getKnowledge, INSTALLATION, putKnowledge } from './knowledge.ts';

/** Ed25519 signatures, written `<key id>.<base64url>`. */
export interface Keyring {
  sign(statement: string): string;
  /** Accepts a signature by any key that this installation has ever used. */
  verify(statement: string, signature: string | undefined): Promise<boolean>;
}

/** Only the public half of the key is stored. */
export async function openKeyring(database: Database, privateKey: KeyObject): Promise<Keyring> {
  const scope = scopeTo(database, INSTALLATION);
  const ownPem = createPublicKey(privateKey).export({ type: 'spki', format: 'pem' }).toString();
  const ownId = sha256(ownPem).slice(0, 16);
  await putKnowledge(scope, 'public_key', ownId, ownPem);
  const publicKeys = new Map<string, KeyObject>();

  async function publicKey(id: string): Promise<KeyObject | undefined> {
    const pem = publicKeys.has(id) ? undefined : await getKnowledge<string>(scope, 'public_key', id);
    if (pem) publicKeys.set(id, createPublicKey(pem));
    return publicKeys.get(id);
  }

  return {
    sign: (statement) => `${ownId}.${sign(null, Buffer.from(statement), privateKey).toString('base64url')}`,
    async verify(statement, signature = '') {
      const [id = '', encoded = ''] = signature.split('.');
      const key = await publicKey(id);
      return key !== undefined && verify(null, Buffer.from(statement), key, Buffer.from(encoded, 'base64url'));
    },
  };
}
