import { createPublicKey, type KeyObject } from 'node:crypto';
import {
  A2A_PROTOCOL_VERSION,
  AgentCard,
  type AgentExtension,
  canonicalizeAgentCard,
  generateAgentCardSignature,
} from '@a2a-js/sdk';
import { flattenedVerify } from 'jose';
import { keyIdOf, pemOf } from '../../../core/events/signatures.ts';
import { HARNESS_VERSION } from '../../../core/version.ts';
import { ExchangeFailure } from '../schema.ts';
import { EXTENSION } from './messages.ts';

export interface About {
  name: string;
  description: string;
  requireSigning: boolean;
}

const MODES = ['text/plain', 'application/json'];

/**
 * A signature is over a card's JSON. The SDK also signs and verifies its own parsed form, of which it leaves the
 * security schemes out, so a card is signed in both forms and either is accepted.
 */
const formsOf = (card: AgentCard) => [AgentCard.toJSON(card) as AgentCard, card];

/** Anyone can read it, so it names no tenant and no tool. */
export async function signedCard(
  { name, description, requireSigning }: About,
  url: string,
  key: KeyObject,
): Promise<AgentCard> {
  const publicKey = pemOf(createPublicKey(key));
  const extension = { uri: EXTENSION, description: 'Signed messages, with an intent and citations' };
  const card = AgentCard.fromJSON({
    name,
    description,
    version: HARNESS_VERSION,
    supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: A2A_PROTOCOL_VERSION }],
    capabilities: {
      streaming: true,
      pushNotifications: false,
      extensions: [{ ...extension, required: requireSigning, params: { publicKey } }],
    },
    securitySchemes: { key: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
    securityRequirements: [{ schemes: { key: { list: [] } } }],
    defaultInputModes: MODES,
    defaultOutputModes: MODES,
    skills: [{ id: 'answer', name, description, tags: ['cited'] }],
  });
  const sign = generateAgentCardSignature(key, { alg: 'EdDSA', kid: keyIdOf(publicKey), typ: 'JOSE' });
  const signed = await Promise.all(formsOf(card).map(sign));
  return { ...card, signatures: signed.flatMap(({ signatures }) => signatures) };
}

export const extensionOf = (card: AgentCard): AgentExtension | undefined =>
  card.capabilities?.extensions?.find(({ uri }) => uri === EXTENSION);

/** The pinned key, or else the one that the card gives. Either must have signed the card. */
export async function keyOfCard(card: AgentCard, pinned: KeyObject | undefined): Promise<KeyObject | undefined> {
  const extension = extensionOf(card);
  if (!pinned && !extension) return undefined;
  try {
    const key = pinned ?? createPublicKey(extension?.params?.publicKey);
    const payloads = formsOf(card).map((form) => Buffer.from(canonicalizeAgentCard(form)).toString('base64url'));
    await Promise.any(
      payloads.flatMap((payload) => card.signatures.map((jws) => flattenedVerify({ ...jws, payload }, key))),
    );
    return key;
  } catch {
    throw new ExchangeFailure('bad_signature', `Its card is not signed by ${pinned ? 'the pinned' : 'its own'} key.`);
  }
}
