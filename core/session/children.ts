// Child sessions: what one inherits, and what it gives back.
import type { z } from 'zod';
import type { Place } from '../../privacy/schema.ts';
import type { JsonObject } from '../../values/json.ts';
import type { lineage } from '../events/fields.ts';
import { type Account, type Amounts, type Caps, capsIn, NOTHING, plus, tidy } from '../types/budget.ts';
import type { ChildPolicy } from '../types/tool.ts';
import type { Call } from './call.ts';
import type { ManifestTool } from './manifest.ts';
import type { Session } from './state.ts';

/** A call's child, as its parent has it. */
export interface Child {
  id: string;
  lineage: z.infer<typeof lineage>;
  /** Set if it is a named agent. */
  agent?: string;
  task?: string;
  outputSchema?: JsonObject;
  started?: true;
  stopped?: true;
  /** Every sentence of its reply cites something that it retrieved. */
  grounded?: boolean;
  effects?: string[];
  /** The short private values in its reply. */
  inReply?: Place[];
}

/** Whether the tool has a bound that counts within one session, and so would start afresh in another. */
export function countsWithinSession({ budget, policy, resultPolicy, autoApprove }: ManifestTool): boolean {
  const rules = [...policy, ...resultPolicy].map(({ rule }) => rule).concat(autoApprove ?? []);
  return capsIn(budget).length > 0 || rules.some((rule) => /\bcalls\b/.test(rule));
}

/**
 * Whether a child may have the tool. One that needs the user, to confirm it or to run it, is left out, and so is a hand-off.
 * So is a wait, as no message could wake it.
 */
export const isInheritable = (tool: ManifestTool) =>
  !tool.confirm && !tool.inClient && !tool.handsTo && !tool.pauses && !countsWithinSession(tool);

export const isDelegated = ({ status }: Call) => status === 'delegated';

/** The part of the parent's remaining budget that a child gets. Children that one reply starts get equal parts. */
export function shareFor({ turn }: Session, delegating: string[], { caps, spent }: Account, policy: ChildPolicy): Caps {
  const siblings = (turn?.round ?? []).filter(({ tool }) => delegating.includes(tool));
  const lent = siblings
    .filter(isDelegated)
    .reduce<Amounts>((sum, { child }) => plus(sum, child?.lineage.share ?? {}), NOTHING);
  const parts = Math.min(siblings.length, policy.fanOut);
  const share: Caps = {};
  for (const [measure, cap] of capsIn(caps)) {
    const left = Math.max(cap - spent[measure], 0);
    const part = Math.min(((left + lent[measure]) * policy.share) / parts, left);
    share[measure] = measure === 'usd' ? tidy(part) : Math.floor(part);
  }
  return share;
}

/** Whether this is a child that has finished its work, and has yet to report to its parent. */
export function owesReport({ identity, closing, reported, turn, background }: Session): boolean {
  if (!identity.child || !closing || reported || turn) return false;
  return background.every(({ status }) => status === 'settled');
}
