// What sessions share: the tallies behind running totals, repeats and egress caps.
import { digestOf } from '../../values/digest.ts';
import type { JsonObject } from '../../values/json.ts';
import type { EventData, SessionEvent } from '../events/index.ts';
import type { ToolSpec } from '../types/tool.ts';
import type { ProposalState } from './call.ts';
import { recordEntriesOf } from './records.ts';
import { callOf, proposalOf, type Session, specOf } from './state.ts';

export const DAY_MS = 86_400_000;
export const EGRESS_KEY = 'egress';

export interface LedgerEntry {
  key: string;
  /** The proposal's id, with a suffix for a release. The session's id always follows the first underscore. */
  id: string;
  at: string;
  /** Null releases the proposal's earlier entry, as its tool never ran. */
  amounts: Record<string, number> | null;
}

/** A commit that carries this is refused if the key has more than `max` entries after `since`. */
export interface LedgerGuard {
  key: string;
  since: string;
  max: number;
}

/** What a call aims at: its `same` values or, for a tool that names none, all its arguments. */
export function targetOf(tool: ToolSpec, args: JsonObject): { named: boolean; values: JsonObject } {
  const names = tool.requires.flatMap(({ same }) => same.map(([own]) => own));
  if (names.length === 0) return { named: false, values: args };
  return { named: true, values: Object.fromEntries(names.map((name) => [name, args[name] ?? null])) };
}

const totalsKey = (tool: string, party: string[]): string => digestOf(['totals', tool, party]);

/** A session that has no subject counts against its actor. */
export function ledgerKeys({ identity: { subject, actor } }: Session, tool: ToolSpec, args: JsonObject) {
  const party = subject ? ['subject', subject.id] : ['actor', actor];
  const { named, values } = targetOf(tool, args);
  return {
    totals: totalsKey(tool.name, party),
    target: digestOf(['target', tool.name, values, named ? null : party]),
    pending: digestOf(['pending', tool.name, values, named ? null : party]),
    /**
     * A named target never expires: an order is refunded once, ever. But the same message may be sent again tomorrow.
     */
    targetWindowMs: named ? null : DAY_MS,
  };
}

/** The numeric arguments as absolute values, so that a negative amount cannot make room under a limit. */
export function amountsOf(args: JsonObject): Record<string, number> {
  return Object.fromEntries(
    Object.entries(args).flatMap(([name, value]) => (typeof value === 'number' ? [[name, Math.abs(value)]] : [])),
  );
}

/** What a rule reads as `totals` for a call with these arguments. */
export function totalsOf(approved: { amounts: Record<string, number> }[], args: JsonObject) {
  const sumOf = (name: string) => approved.reduce((total, { amounts }) => total + (amounts[name] ?? 0), 0);
  // Takes out the error of adding binary fractions.
  const sums = Object.keys(amountsOf(args)).map((name) => [name, Number(sumOf(name).toPrecision(15))] as const);
  return { count: approved.length, sum: Object.fromEntries(sums) };
}

/** Null for a session's own cap, which no other session can alert for. */
export function alertLedgerKey(
  { identity }: { identity: Pick<Session['identity'], 'subject' | 'pool'> },
  { scope, measure, cap, day }: EventData<'agent.budget_alert'>,
) {
  if (scope === 'session') return null;
  if (scope === 'pool') return digestOf(['alert', 'pool', identity.pool, measure, cap]);
  return digestOf(['alert', scope === 'subjectDay' ? identity.subject?.id : null, day, measure, cap]);
}

export const ledgerEntriesOf = (session: Session, event: SessionEvent): LedgerEntry[] => [
  ...tallyEntriesOf(session, event),
  ...pendingEntriesOf(session, event),
  ...recordEntriesOf(session, event),
  ...session.rulebook.features.flatMap((feature) => feature.ledgerEntries?.(session, event) ?? []),
];

const ENDS_WAIT = /^openclaw\.action_(approved|rejected|expired|withdrawn)$/;

/** Entries for proposals that wait for a reviewer, keyed by the agent's arguments even after an edit. */
function pendingEntriesOf(session: Session, { type, data, at }: SessionEvent): LedgerEntry[] {
  const waits = type === 'openclaw.action_held' && data.reason !== 'confirmation';
  if (!('proposalId' in data) || !(waits || ENDS_WAIT.test(type))) return [];
  const { id, held, edited, args, callId } = proposalOf(session, data.proposalId);
  if (!held || held.reason === 'confirmation') return [];
  const { pending: key } = ledgerKeys(session, specOf(callOf(session, callId)), edited?.from ?? args);
  return [{ key, at, id: waits ? id : `${id}/released`, amounts: waits ? {} : null }];
}

function tallyEntriesOf(session: Session, { type, data, at }: SessionEvent): LedgerEntry[] {
  if (type === 'agent.budget_alert') {
    const key = alertLedgerKey(session, data);
    return key ? [{ key, id: `alert_${session.ref.id}`, at, amounts: {} }] : [];
  }
  if (
    type === 'openclaw.action_approved' ||
    type === 'openclaw.action_failed' ||
    type === 'openclaw.action_withdrawn'
  ) {
    const { callId, decision } = proposalOf(session, data.proposalId);
    const call = callOf(session, callId);
    const approves = type === 'openclaw.action_approved';
    if (!approves && (!decision || (call.startedAt && !call.neverRan))) return [];
    const { totals, target } = ledgerKeys(session, specOf(call), call.args);
    const entry = { id: approves ? data.proposalId : `${data.proposalId}/released`, at };
    return [
      { ...entry, key: totals, amounts: approves ? amountsOf(call.args) : null },
      { ...entry, key: target, amounts: approves ? {} : null },
    ];
  }

  if (type !== 'agent.effect_started') return [];
  const { spec, proposalId } = callOf(session, data.callId);
  return spec?.tier === 'egress' && proposalId ? [{ key: EGRESS_KEY, id: proposalId, at, amounts: {} }] : [];
}

/** The ledger keys under which these events count against their subject alone. Erased events give them too. */
export function subjectLedgerKeys(id: string, events: SessionEvent[]): string[] {
  return events.flatMap(({ type, data }) => {
    if (type === 'openclaw.action_approved') return totalsKey(data.tool, ['subject', id]);
    const isOwnAlert = type === 'agent.budget_alert' && data.scope === 'subjectDay';
    return (isOwnAlert && alertLedgerKey({ identity: { subject: { id } } }, data)) || [];
  });
}

export function unreleased(
  entries: Pick<LedgerEntry, 'id' | 'amounts'>[],
): { id: string; amounts: Record<string, number> }[] {
  const ids = new Set(entries.map(({ id }) => id));
  return entries.flatMap(({ id, amounts }) => (amounts && !ids.has(`${id}/released`) ? { id, amounts } : []));
}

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
