import type { KeyObject } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { PeerSettings } from '../../activities/a2a/peers.ts';
import type { About } from '../../channels/a2a/card.ts';
import type { Trust } from '../../channels/a2a/messages.ts';
import type { Actor } from '../../core/identity.ts';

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
    fetchMethod: async (url) => (await import('../../channels/a2a/link.ts')).meet({ url, requireSigning: false }),
  });
  return ({ tenant, id, role }) => {
    const peer = role === 'partner' ? undefined : peerOf(tenant, id);
    return {
      required: peer?.requireSigning ?? requireSigning,
      key: async () => peer?.publicKey ?? (peer?.url ? (await cardKeys.fetch(peer.url))?.key : undefined),
    };
  };
}
