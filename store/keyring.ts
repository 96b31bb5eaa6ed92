import { createPrivateKey, createPublicKey, hkdfSync, type KeyObject, sign } from 'node:crypto';
import { isSignedBy, keyIdOf, pemOf, signerOf } from '../core/signatures.ts';
import { type Database, scopeTo } from './database.ts';
import { getKnowledge, INSTALLATION, putKnowledge } from './knowledge.ts';

export interface Keyring {
  /** Of the key that this process signs with. */
  publicKey: string;
  sign(statement: string): string;
  /** Signs for other agents. It follows from the signing key, and can vouch for nothing in a log. */
  agentKey: KeyObject;
  /** Accepts a signature by any key that this installation has ever used. */
  verify(statement: string, signature: string | undefined): Promise<boolean>;
}

/** Only the public half of the key is stored. */
export async function openKeyring(database: Database, privateKey: KeyObject): Promise<Keyring> {
  const scope = scopeTo(database, INSTALLATION);
  const ownPem = pemOf(createPublicKey(privateKey));
  const ownId = keyIdOf(ownPem);
  await putKnowledge(scope, 'public_key', ownId, ownPem);
  const publicKeys = new Map<string, KeyObject>();

  async function publicKey(id: string): Promise<KeyObject | undefined> {
    const pem = publicKeys.has(id) ? undefined : await getKnowledge<string>(scope, 'public_key', id);
    if (pem) publicKeys.set(id, createPublicKey(pem));
    return publicKeys.get(id);
  }

  return {
    publicKey: ownPem,
    agentKey: derivedKey(privateKey, 'a2a'),
    sign: (statement) => `${ownId}.${sign(null, Buffer.from(statement), privateKey).toString('base64url')}`,
    verify: async (statement, signature = '') => isSignedBy(await publicKey(signerOf(signature)), statement, signature),
  };
}

/** What comes before the seed in the PKCS #8 form of any Ed25519 key. */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

function derivedKey(privateKey: KeyObject, purpose: string): KeyObject {
  const seed = hkdfSync('sha256', privateKey.export({ type: 'pkcs8', format: 'der' }), '', `bridle ${purpose}`, 32);
  return createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, Buffer.from(seed)]), type: 'pkcs8', format: 'der' });
}
