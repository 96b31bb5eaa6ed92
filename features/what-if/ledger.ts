// The shared tallies as they would have been. What the tried rule approves counts at once, whatever became of it, so a
// rule on `totals` stops where it would have stopped.
import { amountsOf, DAY_MS, type LedgerEntry, ledgerKeys, totalsOf, unreleased } from '../../core/session/ledger.ts';
import { specOf } from '../../core/session/state.ts';
import type { TenantScope } from '../../store/database.ts';
import type { Moment } from './moments.ts';

type Entry = Pick<LedgerEntry, 'id' | 'amounts'> & { at: Date };

/** `since` is when the oldest proposal was made. */
export function imaginedLedger(scope: TenantScope, since: string) {
  const recorded = new Map<string, Entry[]>();
  const imagined = new Map<string, Entry[]>();
  const approved = new Set<string>();

  async function recordedUnder(key: string): Promise<Entry[]> {
    const entries =
      recorded.get(key) ??
      (await scope.query<Entry>(
        'select id, amounts, at from bridle.ledger where tenant = $1 and key = $2 and at > $3::text::timestamptz',
        [key, new Date(Date.parse(since) - DAY_MS).toISOString()],
      ));
    recorded.set(key, entries);
    return entries;
  }

  return {
    /** The recorded assessment has no totals or repeats if the tool had no rule, and none of the tried rule's approvals. */
    async assess({ session, call, assessment, at }: Moment): Promise<Moment['assessment']> {
      const spec = specOf(call);
      const keys = ledgerKeys(session, spec, call.args);
      const now = Date.parse(at);
      const within = (key: string, windowMs: number | null, others: Entry[] = []) =>
        [...others, ...(imagined.get(key) ?? [])].filter((entry) => windowMs === null || +entry.at > now - windowMs);
      const earlier = (await recordedUnder(keys.totals)).filter((entry) => +entry.at < now && !approved.has(entry.id));
      const twin =
        assessment.repeatOf ?? assessment.twin?.proposalId ?? within(keys.target, keys.targetWindowMs)[0]?.id;
      const totals = totalsOf(unreleased(within(keys.totals, DAY_MS, earlier)), call.args);
      return { ...assessment, totals, repeatOf: twin ?? null };
    },

    approve({ session, call, proposal: { id }, at }: Moment): void {
      const { totals, target } = ledgerKeys(session, specOf(call), call.args);
      const entry = { id, at: new Date(at), amounts: amountsOf(call.args) };
      approved.add(id);
      for (const key of [totals, target]) imagined.set(key, [...(imagined.get(key) ?? []), entry]);
    },
  };
}
