// The last checks before a tool runs. They use the configuration and the switches of this moment, and can only refuse.

import { decisionStatement } from '../core/events/chain.ts';
import { POLICY_ACTOR } from '../core/events/index.ts';
import { recipientsOf } from '../core/rules/egress.ts';
import { proposalDigest } from '../core/rules/mediation.ts';
import { recheck } from '../core/rules/recheck.ts';
import type { Call } from '../core/session/call.ts';
import { DAY_MS, EGRESS_KEY, type LedgerGuard } from '../core/session/ledger.ts';
import type { Manifest } from '../core/session/manifest.ts';
import { recordKeys } from '../core/session/records.ts';
import { callOf, must, proposalOf, type Session, specOf } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { isPrivileged, type ToolSpec } from '../core/types/tool.ts';
import type { Json } from '../values/json.ts';
import { type Place, placeOnRecord } from './records.ts';
import { isDue, outcomeOf, RetryLater, type Step } from './step.ts';

/** Why the call may not run, or null. */
export async function objectionTo(
  step: Step,
  callId: string,
  current: Manifest,
  tool: ToolSpec,
): Promise<string | null> {
  const { store, session: ref } = step;
  const { disabled, autoApproveOff } = await store.switches.on(ref.tenant, tool);
  return store.journal.withSession(ref, step.seq, async (session) => {
    const call = callOf(session, callId);
    // An undo runs even if its tool is switched off, since people often switch a tool off and then undo its calls.
    if (call.undo) return null;
    if (disabled) return 'An admin has switched this off.';
    const recipients = recipientsOf(tool, call.args);
    for (const extension of recipients.length > 0 ? step.extensions : []) {
      const objection = await extension.objectToRecipients?.(store, ref.tenant, recipients);
      if (objection) return objection;
    }
    if (autoApproveOff && session.proposals.get(call.proposalId ?? '')?.decision?.actor === POLICY_ACTOR) {
      return 'A rule approved it, and an admin has since switched auto-approval off.';
    }
    if (isPrivileged(specOf(call).tier) && !(await isSigned(step, session, call)))
      return 'It has no validly signed approval.';
    return recheck(session, current, tool, call);
  });
}

/** Whether the call's approvals are validly signed for the very arguments that are about to run. */
async function isSigned({ store }: Step, session: Session, call: Call): Promise<boolean> {
  const { proposalId, tool } = call;
  if (!proposalId) return false;
  const { approvals } = proposalOf(session, proposalId);
  const digest = proposalDigest(session, proposalId, tool, call);
  const checks = approvals.map(({ actor, signature }) =>
    store.keyring.verify(decisionStatement(session.ref, { proposalId, digest, verdict: 'approve', actor }), signature),
  );
  return checks.length > 0 && (await Promise.all(checks)).every(Boolean);
}

/** When the call's open intent was made, which tells it from earlier and later ones. Null if it has none. */
export function intentTime({ status, startedAt }: Call): number | null {
  return status === 'started' ? Date.parse(must(startedAt, 'intent')) : null;
}

export type Intent =
  | { kind: 'ours' | 'earlier'; at: number }
  | Exclude<Place, { kind: 'free' }>
  | { kind: 'obsolete'; outcome: StepOutcome };

const HOUR_MS = DAY_MS / 24;

/** The guards under which one more egress may be committed, or why none may. */
export async function placeUnderCaps(
  { ledger }: Step['store'],
  tenant: string,
  { perHour, perDay }: Manifest['egress'],
): Promise<LedgerGuard[] | string> {
  const guards: LedgerGuard[] = [];
  const caps = [
    [perHour, HOUR_MS, 'an hour'],
    [perDay, DAY_MS, 'a day'],
  ] as const;
  for (const [cap, windowMs, period] of caps) {
    const since = new Date(Date.now() - windowMs).toISOString();
    if ((await ledger.count(tenant, EGRESS_KEY, since)) >= cap) {
      return `The cap of ${cap} egress calls ${period} has been reached.`;
    }
    guards.push({ key: EGRESS_KEY, since, max: cap - 1 });
  }
  return guards;
}

/**
 * Commits the intent to run an effect, which only one attempt can do. The commit claims the effect's record and, for
 * egress, a place under the caps.
 */
export function declareIntent(
  step: Step,
  callId: string,
  { manifest, current }: { manifest: Manifest; current: ToolSpec },
  snapshot: Json | undefined,
): Promise<Intent> {
  const { store, session: ref } = step;
  return store.journal.withSession(ref, step.seq, async (session, append): Promise<Intent> => {
    if (!isDue(session, step.id)) return { kind: 'obsolete', outcome: outcomeOf(session, step.id) };
    const call = callOf(session, callId);
    const earlier = intentTime(call);
    if (earlier !== null) return { kind: 'earlier', at: earlier };
    if (step.interrupted.aborted) throw new RetryLater('interrupted', 1);
    const place = await placeOnRecord(step, session, call, current);
    if (place.kind !== 'free') return place;
    // Another effect may have run since the call was cleared.
    const objection = call.undo ? null : recheck(session, manifest, current, call);
    if (objection) return { kind: 'refused', reason: `Not run. ${objection}` };

    const isEgress = [specOf(call), current].some(({ tier }) => tier === 'egress') && !call.undo;
    const guards = isEgress ? await placeUnderCaps(store, ref.tenant, manifest.egress) : [];
    if (typeof guards === 'string') return { kind: 'refused', reason: guards };
    const known = recordKeys(specOf(call), call.args);
    const added = recordKeys(current, call.args).filter((key) => !known.includes(key));
    const records = added.length > 0 ? added : undefined;
    // After a retry the first snapshot stands: an attempt whose outcome was lost may have changed things since.
    const data = { callId, tool: call.tool, records, snapshot: call.snapshot === undefined ? snapshot : call.snapshot };
    await append(step.id, { type: 'agent.effect_started', data }, [...place.guards, ...guards]);
    return { kind: 'ours', at: must(intentTime(call), 'intent') };
  });
}
