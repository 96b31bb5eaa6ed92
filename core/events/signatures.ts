// Ed25519 signatures, written `<key id>.<base64url>`.
import { type KeyObject, verify } from 'node:crypto';
import { sha256 } from '../../values/digest.ts';

export const pemOf = (publicKey: KeyObject): string => publicKey.export({ type: 'spki', format: 'pem' }).toString();

/** What `sha256sum` prints for the public key's PEM file. */
export const fingerprintOf = (pem: string): string => sha256(pem);

export const keyIdOf = (pem: string): string => fingerprintOf(pem).slice(0, 16);

export const signerOf = (signature: string): string => signature.split('.', 1)[0] ?? '';

export function isSignedBy(key: KeyObject | undefined, statement: string, signature: string): boolean {
  const encoded = signature.slice(signerOf(signature).length + 1);
  const bytes = Buffer.from(encoded, 'base64url');
  // Decoding skips what it cannot read, so text could be added to a signature that still verifies.
  if (key?.asymmetricKeyType !== 'ed25519' || bytes.toString('base64url') !== encoded) return false;
  return verify(null, Buffer.from(statement), key, bytes);
}
