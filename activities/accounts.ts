// What a session has spent against each of its budgets.
import { LRUCache } from 'lru-cache';
import type { Draft } from '../core/events/index.ts';
import { alertKey, heldBy, inFull } from '../core/fold/attempts.ts';
import { alertLedgerKey, type LedgerGuard } from '../core/session/ledger.ts';
import { overlayOf } from '../core/session/rulebook.ts';
import type { Session } from '../core/session/state.ts';
import {
  type Account,
  type Amounts,
  type BudgetPolicy,
  capPassed,
  capsIn,
  capsOf,
  NEAR,
  NOTHING,
  nearCaps,
  partyOf,
  plus,
  type SharedScope,
} from '../core/types/budget.ts';
import type { TenantScope } from '../store/database.ts';
import { countLedger } from '../store/ledger.ts';
import { readPool, readSpend, type SpendLimit } from '../store/spend.ts';

/** `charge` is what the open attempt is about to be settled at. Without one, it counts as abandoned. */
export function sessionAccount(
  { rulebook, budget, identity, manifest }: Session,
  policy: BudgetPolicy,
  charge?: Partial<Amounts>,
): Account {
  const open = budget.attempt ? { ...inFull(budget.attempt, new Date().toISOString()), ...charge } : NOTHING;
  const configured = capsOf(policy.session, { asked: manifest ? overlayOf(rulebook, manifest)?.caps : undefined });
  const own = capsOf(configured, { asked: identity.budget, raised: budget.raised });
  const caps = identity.child ? capsOf(own, { asked: identity.child.share }) : own;
  return { scope: 'session', caps, spent: plus(budget.spent, open), held: NOTHING };
}

type SharedAccount = Account & { scope: SharedScope; party: string };

/** The shared accounts with nothing spent, as they are taken to be until they are read. */
export function unreadAccounts(policy: BudgetPolicy, subjectId: string | undefined): SharedAccount[] {
  const of = (scope: SharedScope, party: string) => ({
    scope,
    party,
    caps: policy[scope],
    spent: NOTHING,
    held: NOTHING,
  });
  return [...(subjectId === undefined ? [] : [of('subjectDay', partyOf(subjectId))]), of('tenantDay', partyOf())];
}

export function dayAccounts(scope: TenantScope, policy: BudgetPolicy, day: string, subjectId: string | undefined) {
  const read = async (account: SharedAccount): Promise<SharedAccount> => {
    const { spent, held, raised } = await readSpend(scope, day, account.party);
    return { ...account, caps: capsOf(account.caps, { raised }), spent, held };
  };
  return Promise.all(unreadAccounts(policy, subjectId).map(read));
}

/** Counts the session's own open reservation as spent: its attempt was lost, so none of it will come back. */
function afterAbandoning<Shared extends Account>(
  account: Shared,
  { budget: { attempt } }: Session,
  day: string,
): Shared {
  const lost =
    attempt && (account.scope === 'pool' || attempt.data.day === day) && account.held.tokens > 0
      ? heldBy(attempt)
      : NOTHING;
  return { ...account, spent: plus(account.spent, lost), held: plus(account.held, lost, -1) };
}

const nearOf = ({ caps }: Account) => Object.fromEntries(capsIn(caps).map(([name, cap]) => [name, cap * NEAR]));

/** The shared accounts that this process has seen near a cap. Only these are read before every call. */
const watched = new LRUCache<string, true>({ max: 10_000 });

export interface Accounts {
  all: Account[];
  /** What the commit of a reservation must not take shared spend past. */
  limits: SpendLimit[];
  wasRead: boolean;
  /** Notes whether the accounts are to be read next time. */
  remember(reserved: Amounts): void;
}

/**
 * Far from its caps, a shared account is not read: the reservation is committed on the condition that it stays far
 * from them. `read` is for when such a commit has been refused. A pool is always read, as its caps are stored with it.
 */
export async function accountsOf(
  scope: TenantScope,
  session: Session,
  policy: BudgetPolicy,
  { day, read }: { day: string; read: boolean },
): Promise<Accounts> {
  const keyOf = ({ party }: SharedAccount) => `${scope.tenant}/${day}/${party}`;
  const subjectId = session.identity.subject?.id;
  const unread = unreadAccounts(policy, subjectId);
  const wasRead = read || unread.some((account) => watched.has(keyOf(account)));
  const shared = wasRead
    ? (await dayAccounts(scope, policy, day, subjectId)).map((account) => afterAbandoning(account, session, day))
    : unread;
  const { pool } = session.identity;
  const pools = pool === undefined ? [] : [afterAbandoning(await readPool(scope, pool), session, day)];
  return {
    wasRead,
    all: [sessionAccount(session, policy), ...pools, ...shared],
    limits: [
      ...shared.map((account) => ({ day, party: account.party, max: wasRead ? account.caps : nearOf(account) })),
      ...pools.map(({ party, caps }) => ({ day, party, max: caps })),
    ],
    remember(reserved) {
      for (const account of wasRead ? shared : []) {
        const near = { ...account, caps: nearOf({ ...account, caps: policy[account.scope] }) };
        if (capPassed([near], { ...reserved, timeMs: 0 }, { withHeld: true })) watched.set(keyOf(account), true);
        else watched.delete(keyOf(account));
      }
    },
  };
}

/** The alerts that this session has not raised yet. */
export function newAlerts({ budget }: Session, accounts: Account[], day: string): Draft<'agent.budget_alert'>[] {
  return nearCaps(accounts)
    .filter((near) => near.scope !== 'session' || !budget.alerted.has(alertKey(near)))
    .map((near) => ({ type: 'agent.budget_alert', data: { ...near, day } }));
}

/** A shared cap alerts once, in whichever session first finds it near. */
export async function alertsToRaise(scope: TenantScope, session: Session, accounts: Account[], day: string) {
  const facts: Draft[] = [];
  const guards: LedgerGuard[] = [];
  for (const alert of newAlerts(session, accounts, day)) {
    const key = alertLedgerKey(session, alert.data);
    const since = new Date(0).toISOString();
    if (key && (await countLedger(scope, key, since)) > 0) continue;
    if (key) guards.push({ key, since, max: 0 });
    facts.push(alert);
  }
  return { facts, guards };
}
