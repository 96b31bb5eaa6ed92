import { createPrivateKey, createPublicKey, hkdfSync, type KeyObject, sign } from 'node:crypto';
import { isSignedBy, keyIdOf, pemOf, signerOf } from '../core/events/signatures.ts';
import { BridleError } from '../values/errors.ts';
import { type Database, scopeTo } from './database.ts';
import { getKnowledge, INSTALLATION, putKnowledge } from './knowledge.ts';
import { listSigningKeys } from './records.ts';

export interface Keyring {
  /** The public half, as PEM, of the key that this process signs with. */
  publicKey: string;
  sign(statement: string): string;
  /** The key that signs for other agents. It is derived from the signing key, and is not accepted in a log. */
  agentKey: KeyObject;
  /** Accepts a signature by any key that this installation has used, and has not withdrawn. */
  verify(statement: string, signature: string | undefined): Promise<boolean>;
}

/** Only the public half of the key is stored. */
export async function openKeyring(database: Database, privateKey: KeyObject): Promise<Keyring> {
  const scope = scopeTo(database, INSTALLATION);
  const ownPem = pemOf(createPublicKey(privateKey));
  const ownId = keyIdOf(ownPem);
  const problem = await keyProblem(database, ownPem);
  if (problem)
    throw new BridleError(
      'invalid_config',
      `${problem}. Set a new one in BRIDLE_SIGNING_KEY, or delete signing-key.pem from the home.`,
    );
  await putKnowledge(scope, 'public_key', ownId, ownPem);
  const publicKeys = new Map<string, KeyObject>();

  async function publicKey(id: string): Promise<KeyObject | undefined> {
    if (await isWithdrawn(database, id)) return undefined;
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

/** Asked each time, so that a withdrawal holds at once in every process. */
async function isWithdrawn(database: Database, id: string): Promise<boolean> {
  return (await getKnowledge(scopeTo(database, INSTALLATION), 'withdrawn_key', id)) !== undefined;
}

/** Why a process must not sign with the key that has this public half. */
export async function keyProblem(database: Database, pem: string): Promise<string | undefined> {
  return (await isWithdrawn(database, keyIdOf(pem))) ? "This process's signing key has been withdrawn" : undefined;
}

/** Withdraws a key for good. Its public half is kept, to tell which records the key has signed. */
export async function withdrawKey(database: Database, fingerprint: string): Promise<void> {
  const scope = scopeTo(database, INSTALLATION);
  const key = (await listSigningKeys(scope)).find((each) => each.fingerprint === fingerprint.toLowerCase());
  if (!key) throw new BridleError('not_found', 'No signing key has this fingerprint. `bridle audit keys` lists them.');
  await putKnowledge(scope, 'withdrawn_key', key.id, true);
}

/** What comes before the seed in the PKCS #8 form of any Ed25519 key. */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

function derivedKey(privateKey: KeyObject, purpose: string): KeyObject {
  const seed = hkdfSync('sha256', privateKey.export({ type: 'pkcs8', format: 'der' }), '', `bridle ${purpose}`, 32);
  return createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, Buffer.from(seed)]), type: 'pkcs8', format: 'der' });
}
