// Puts a tool's past proposals before the mediator again, in the order that they were made, with another rule.
import { setImmediate as breathe } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';
import type { z } from 'zod';
import { reasonToHold } from '../../core/rules/mediation.ts';
import { must, specOf } from '../../core/session/state.ts';
import type { Store } from '../../store/index.ts';
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import { latestProposals, outcomeOf, type Past, wasReviewed } from './history.ts';
import { imaginedLedger } from './ledger.ts';
import { type Moment, momentsIn } from './moments.ts';
import type { LetThrough, WhatIf, whatIfRequest } from './schema.ts';

const RUN = new Script('work()');
const context = createContext();

/** Unlike the config's rules this one is a caller's, and a few nested loops would hold up every tenant. */
function bounded<Result>(work: () => Result): Result {
  context.work = work;
  try {
    return RUN.runInContext(context, { timeout: LIMITS.whatIfRuleMs });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new BridleError('invalid_request', `rule: it took more than ${LIMITS.whatIfRuleMs} ms on one proposal`);
  } finally {
    context.work = undefined;
  }
}

/** Yields once for each proposal that a rule would have seen: null if its session cannot be read. */
async function* momentsOf(store: Store, tenant: string, past: Map<string, Past>): AsyncGenerator<Moment | null> {
  const lastOf = new Map([...past.values()].map(({ sessionId, id }) => [sessionId, id]));
  const open = new Map<string, AsyncGenerator<Moment>>();
  for (const { id, sessionId } of past.values()) {
    const moments = open.get(sessionId) ?? momentsIn(store, { tenant, id: sessionId }, past);
    open.set(sessionId, moments);
    yield (await moments.next().catch(() => undefined))?.value ?? null;
    if (lastOf.get(sessionId) === id) open.delete(sessionId);
  }
}

/** One that broke a hard bound, or that the customer never confirmed, did not get that far. */
const cameBeforeRule = (past: Past) =>
  past.held ? past.held.reason !== 'confirmation' : past.decision?.verdict !== 'reject';

function mistakeOf(
  { id, sessionId, createdAt, args, edited, decision }: Past,
  verdict: LetThrough['verdict'],
): LetThrough {
  const by = verdict === 'edited' ? must(edited, 'edit').by : [must(decision, 'decision').actor];
  const both = { args: edited?.from ?? args, editedTo: edited && args };
  return { id, sessionId, createdAt, verdict, by, reason: decision?.reason, ...both };
}

export async function tryRule(store: Store, tenant: string, { tool, rule, limit }: z.output<typeof whatIfRequest>) {
  const scope = store.scope(tenant);
  const latest = await latestProposals(scope, tool, limit);
  if (!latest[0]) throw new BridleError('not_found', `There is no proposal of ${tool} to try a rule on`);
  const past = new Map(latest.filter(cameBeforeRule).map((each) => [each.id, each]));
  const ledger = imaginedLedger(scope, latest[0].createdAt);
  const counts = { proposals: 0, reviewed: 0, saved: 0, added: 0, undecided: 0 };
  const found: Pick<WhatIf, 'letThrough' | 'held' | 'error'> = { letThrough: [], held: {} };
  const endsAt = Date.now() + LIMITS.whatIfMs;

  for await (const moment of momentsOf(store, tenant, past)) {
    if (Date.now() > endsAt) break;
    if (!moment) continue;
    const { session, call, proposal } = moment;
    const assessment = await ledger.assess(moment);
    const held = bounded(() =>
      reasonToHold(session, call, proposal, assessment, { ...specOf(call), autoApprove: rule }),
    );
    const actual = must(past.get(proposal.id), proposal.id);
    const outcome = outcomeOf(actual);
    counts.proposals += 1;
    if (wasReviewed(outcome)) counts.reviewed += 1;
    if (held) {
      found.held[held.reason] = (found.held[held.reason] ?? 0) + 1;
      if (held.reason === 'rule_error') found.error ??= held.detail;
      if (outcome === 'by_rule') counts.added += 1;
    } else {
      ledger.approve(moment);
      if (wasReviewed(outcome)) counts.saved += 1;
      if (outcome === 'undecided') counts.undecided += 1;
      if (outcome === 'rejected' || outcome === 'edited') found.letThrough.push(mistakeOf(actual, outcome));
    }
    await breathe();
  }
  return { tool, rule, ...counts, skipped: past.size - counts.proposals, ...found } satisfies WhatIf;
}
