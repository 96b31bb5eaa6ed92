// Effects on one record, across sessions. A record is known by the `same` values of a tool's requirements.
import { digestOf } from '../../values/digest.ts';
import { type JsonObject, stringsIn } from '../../values/json.ts';
import type { SessionEvent } from '../events/index.ts';
import type { ToolSpec } from '../types/tool.ts';
import type { LedgerEntry } from './ledger.ts';
import { callOf, type Session } from './state.ts';

/** An effect starts this soon after its intent or not at all, so that others can tell when it can no longer be running. */
export const START_WITHIN_MS = 5000;

const STATES = { running: 0, ended: 1, unknown: 2 };

/** A key holds only the values, so that tools which name an argument differently still get the same key. */
export function recordKeys({ requires }: ToolSpec, args: JsonObject): string[] {
  const records = requires.map(({ same }) => same.flatMap(([own]) => stringsIn(args[own])).sort());
  return [...new Set(records.filter(({ length }) => length > 0).map((values) => digestOf(['record', values])))];
}

function stateAfter({ type, data }: SessionEvent): { callId: string; state: number } | undefined {
  if (type === 'agent.effect_started') return { callId: data.callId, state: STATES.running };
  if (type === 'agent.tool_returned' || (type === 'agent.tool_failed' && !data.outcomeUnknown))
    return { callId: data.callId, state: STATES.ended };
  if (type === 'agent.tool_dead_lettered' && data.reason === 'outcome_unknown')
    return { callId: data.callId, state: STATES.unknown };
  return undefined;
}

export function recordEntriesOf(session: Session, event: SessionEvent): LedgerEntry[] {
  const after = stateAfter(event);
  const { spec, args = {}, records = [] } = after ? callOf(session, after.callId) : {};
  if (!after || !spec || spec.tier === 'read') return [];
  const { seq, at } = event;
  const amounts = { seq, state: after.state, overAt: Date.parse(at) + START_WITHIN_MS + spec.timeoutMs };
  const id = `effect_${session.ref.id}_${after.callId}/${seq}`;
  return [...recordKeys(spec, args), ...records].map((key) => ({ key, id, at, amounts }));
}

export interface OthersEffects {
  /** How many effects other sessions have started. */
  started: number;
  /** Until when one of them can still be running, if its end is not on record. */
  runningUntil: number | undefined;
  /** A person has yet to find out whether one of them happened. */
  inDoubt: boolean;
}

export function othersEffectsIn(entries: Pick<LedgerEntry, 'id' | 'amounts'>[], sessionId: string): OthersEffects {
  const others = entries
    .filter(({ id }) => !id.startsWith(`effect_${sessionId}_`))
    .map(({ id, amounts }) => ({ call: id.split('/')[0], seq: 0, state: 0, overAt: 0, ...amounts }))
    .sort((one, other) => one.seq - other.seq);
  const latest = [...new Map(others.map((entry) => [entry.call, entry])).values()];
  const running = latest.filter(({ state }) => state === STATES.running).map(({ overAt }) => overAt);
  return {
    started: others.filter(({ state }) => state === STATES.running).length,
    runningUntil: running.length > 0 ? Math.max(...running) : undefined,
    inDoubt: latest.some(({ state }) => state === STATES.unknown),
  };
}
