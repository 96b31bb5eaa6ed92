// The calls that no rule may approve, because a person has rejected one like them, or has yet to decide it.
import { digestOf } from '../../values/digest.ts';
import type { JsonObject } from '../../values/json.ts';
import type { ToolSpec } from '../types/tool.ts';
import type { ProposalState } from './call.ts';
import { targetOf } from './ledger.ts';
import { callOf, type Session, specOf } from './state.ts';

export const contestKey = (tool: ToolSpec, args: JsonObject) => digestOf([tool.name, targetOf(tool, args)]);

export const isContested = ({ status, decision }: ProposalState) =>
  status === 'pending' || decision?.code === 'reviewer';

/** The contested proposals to pass to a child, parent or successor, less those `known` there. Undefined if none. */
export function contestedIn(session: Session, known: Record<string, string> = {}): Record<string, string> | undefined {
  const own = [...session.proposals.values()]
    .filter(isContested)
    .map(({ id, callId, args }) => [contestKey(specOf(callOf(session, callId)), args), id] as const);
  const all = [...session.contestedElsewhere, ...own].filter(([key, id]) => known[key] !== id);
  return all.length > 0 ? Object.fromEntries(all) : undefined;
}
