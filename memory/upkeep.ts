// What time does to a memory. It never lowers a score, because decay pushes out memories that are old and right.
import type { Memory } from './engine.ts';

const DAY_MS = 86_400_000;
const EPHEMERAL_MS = DAY_MS;
const LINK_HALF_LIFE_MS = 30 * DAY_MS;

/** A weaker link is dropped. */
export const WEAKEST_LINK = 0.05;

export function dueAt({ class: memoryClass, writtenAt, links, usage }: Memory): Date | undefined {
  if (memoryClass === 'ephemeral') return new Date(Date.parse(writtenAt) + EPHEMERAL_MS);
  return links && usage ? new Date(Date.parse(usage.at) + LINK_HALF_LIFE_MS) : undefined;
}

export type Upkeep = { action: 'expired' } | { action: 'promoted' | 'faded'; memory: Memory };

/** What is due for a memory: expiry, promotion or the fading of its links. Use never makes a memory canonical. */
export function upkeepOf(memory: Memory, now: Date): Upkeep | undefined {
  const due = dueAt(memory);
  if (!due || due > now) return undefined;
  const { usage, links = {} } = memory;
  if (memory.class === 'ephemeral') {
    const proven = memory.status === 'active' && usage && usage.helped > usage.misled;
    return proven ? { action: 'promoted', memory: { ...memory, class: 'working' } } : { action: 'expired' };
  }
  const kept = Object.entries(links)
    .map(([id, strength]) => [id, strength / 2] as const)
    .filter(([, strength]) => strength >= WEAKEST_LINK);
  return {
    action: 'faded',
    memory: {
      ...memory,
      links: kept.length > 0 ? Object.fromEntries(kept) : undefined,
      usage: usage && { ...usage, at: now.toISOString() },
    },
  };
}
