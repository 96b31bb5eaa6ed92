import type { SessionEvent } from '../events/index.ts';
import { type Amounts, type Caps, NOTHING, type Shortfall, type SpendMove } from '../types/budget.ts';

export interface SessionBudget {
  spent: Amounts;
  /** The attempt whose reservation is open. */
  attempt: SessionEvent<'agent.model_requested'> | null;
  raised: Caps;
  /** By `alertKey`. */
  alerted: Set<string>;
  /** The cap that last paused the session. */
  exhausted: Shortfall | null;
  byTool: Map<string, Amounts>;
  /** By `seq`: what each event added to the session's cost. */
  costs: Map<number, number>;
  /** The tokens of the first `messages` messages and of the reply to them, as `origin` last counted them. */
  lastCount: { origin: string; messages: number; tokens: number } | null;
  /** Changes to shared spend since the store last took them. */
  moves: SpendMove[];
}

export function newBudget(): SessionBudget {
  return {
    spent: NOTHING,
    attempt: null,
    raised: {},
    alerted: new Set(),
    exhausted: null,
    byTool: new Map(),
    costs: new Map(),
    lastCount: null,
    moves: [],
  };
}
