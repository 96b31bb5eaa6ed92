import type { KeyObject } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { ApiServices } from '../../../api/context.ts';
import type { Actor } from '../../../core/types/identity.ts';
import type { PeerSettings } from '../asking/tools.ts';
import type { About } from '../protocol/card.ts';
import type { Trust } from '../protocol/messages.ts';

export interface A2aServing extends About {
  /** The one that answers. */
  agent: string;
  requestsPerMinute: number;
  peerOf(tenant: string, name: string): PeerSettings | undefined;
}

const CARD_KEY_MS = 60_000;

/** A caller is the configured peer that has its key's actor as its name. Its key is the pinned one, or its card's. */
export function trustIn({ peerOf, requireSigning }: A2aServing): (caller: Actor) => Trust {
  const cardKeys = new LRUCache<string, { key?: KeyObject }>({
    max: 1000,
    ttl: CARD_KEY_MS,
    fetchMethod: async (url) => (await import('../asking/http-link.ts')).meet({ url, requireSigning: false }),
  });
  return ({ tenant, id, role }) => {
    const peer = role === 'partner' ? undefined : peerOf(tenant, id);
    return {
      required: peer?.requireSigning ?? requireSigning,
      key: async () => peer?.publicKey ?? (peer?.url ? (await cardKeys.fetch(peer.url))?.key : undefined),
    };
  };
}

export type A2aServices = ApiServices & { a2a: A2aServing };
