import type { Turn } from '../core/session/turn.ts';
import type { MemoryEngine } from './engine.ts';

/**
 * Applies a verdict on a turn to the memories that it used and the procedures that it taught or ran. After a bad one,
 * those procedures forget the turn's request. One is retracted, until another turn teaches it, if it has then answered
 * nothing, or if it is advice that only this turn taught and that has never helped.
 */
export async function judge(
  engine: MemoryEngine,
  tenant: string,
  turn: Turn,
  verdict: { key: string; helpful: boolean },
  { used, procedures }: { used: string[]; procedures: string[] } = turn.learned ?? { used: [], procedures: [] },
): Promise<void> {
  const judged = [...new Set([...used, ...procedures])];
  const wrongFor = verdict.helpful ? undefined : { message: turn.input, at: turn.receivedAt };
  await engine.feedback(tenant, { ...verdict, shown: judged, used: judged, wrongFor });
  for (const id of verdict.helpful ? [] : procedures) {
    const memory = await engine.get(tenant, id);
    if (memory?.status !== 'active') continue;
    const isUnproven = memory.source.turnId === turn.id && !memory.usage?.helped;
    if (memory.examples ? memory.examples.length === 0 : isUnproven)
      await engine.retract(tenant, id, { source: { type: 'harness' }, reason: 'Its answer was rejected' });
  }
}
