import type { Turn } from '../core/state.ts';
import type { Feedback } from './engine.ts';

/** A person's later word on a turn. It bears on what the turn used, and on the procedures that it taught. */
export function verdictOn(turn: Turn, key: string, helpful: boolean): Feedback {
  const { used = [], procedures = [] } = turn.learned ?? {};
  const judged = [...new Set([...used, ...procedures])];
  return { key, shown: judged, used: judged, helpful };
}
