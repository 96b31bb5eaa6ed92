// Hebbian learning, gated by validation: memories are linked for having helped together, never for being shown together.
import type { Feedback, Memory } from './engine.ts';
import { forgetting } from './procedures/examples.ts';
import { WEAKEST_LINK } from './upkeep.ts';

const LEARNING_RATE = 0.3;
const MAX_LINKS = 16;

/** A link is kept only if erasing its target's owner erases it too, so a shared memory reveals no private one. */
function mayLink({ scope: from }: Memory, { scope: to }: Memory): boolean {
  return (to.subjectId ?? from.subjectId) === from.subjectId && (to.actorId ?? from.actorId) === from.actorId;
}

/** Applies feedback to the memories that were shown or used. */
export function credited(memories: Memory[], { used, helpful, wrongFor }: Omit<Feedback, 'key' | 'shown'>): Memory[] {
  const at = new Date().toISOString();
  const wasUsed = ({ id }: Memory) => used.includes(id);
  return memories.map((memory) => {
    const usage = { helped: 0, misled: 0, ignored: 0, ...memory.usage, at };
    if (!wasUsed(memory)) return { ...memory, usage: { ...usage, ignored: usage.ignored + 1 } };
    usage[helpful ? 'helped' : 'misled'] += 1;

    const links = { ...memory.links };
    for (const other of memories) {
      if (other === memory || !mayLink(memory, other)) continue;
      const strength = links[other.id] ?? 0;
      const goal = helpful && wasUsed(other) ? 1 : 0;
      links[other.id] = Number((strength + LEARNING_RATE * (goal - strength)).toFixed(3));
    }
    const strongest = Object.entries(links)
      .filter(([, strength]) => strength >= WEAKEST_LINK)
      .sort(([, one], [, other]) => other - one)
      .slice(0, MAX_LINKS);
    const kept = wrongFor ? forgetting(memory, wrongFor) : memory;
    return { ...kept, usage, links: strongest.length > 0 ? Object.fromEntries(strongest) : undefined };
  });
}
