import type { Turn } from '../core/session/turn.ts';
import type { MemoryEngine } from './engine.ts';

/**
 * Applies a staff member's later verdict on a turn to the memories that it used and the procedures that it taught. A
 * bad verdict retracts each of those procedures that has never helped, until another turn teaches it.
 */
export async function judge(
  engine: MemoryEngine,
  tenant: string,
  turn: Turn,
  verdict: { key: string; helpful: boolean },
): Promise<void> {
  const { used = [], procedures = [] } = turn.learned ?? {};
  const judged = [...new Set([...used, ...procedures])];
  await engine.feedback(tenant, { ...verdict, shown: judged, used: judged });
  for (const id of verdict.helpful ? [] : procedures) {
    const memory = await engine.get(tenant, id);
    if (memory?.status !== 'active' || memory.source.turnId !== turn.id || memory.usage?.helped) continue;
    await engine.retract(tenant, id, { source: { type: 'harness' }, reason: 'Its answer was rejected' });
  }
}
