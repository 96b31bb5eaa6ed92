import type { EventData } from '../core/events/index.ts';
import { awaitsStep, callOfStep } from '../core/rules/plan.ts';
import type { Call } from '../core/session/call.ts';
import { DAY_MS, type LedgerGuard, ledgerKeys, totalsOf, unreleased } from '../core/session/ledger.ts';
import { idempotencyKeyOf, must, type Session, specOf } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { CredentialRejected } from '../core/types/tool.ts';
import { resultText } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { clip, messageOf } from '../values/text.ts';
import { withinTime } from '../values/time.ts';
import { argumentsToRun } from './arguments.ts';
import { contextOf, infoOf, type SessionInfo } from './context.ts';
import { credentialsFor, NOTHING_LENT } from './credentials.ts';
import { awaitCredentials } from './pauses.ts';
import { finish, outcomeOf, type Services, type Step, whenDue } from './step.ts';

type Assessment = EventData<'openclaw.action_assessed'>;

/** Gathers what the mediator needs from outside the session: kill switches, a dry run, and the shared tallies. */
export function assess(step: Step): Promise<StepOutcome> {
  const { store, session: ref } = step;
  return whenDue(
    step,
    (session) => {
      const call = must(callOfStep(session, step.id), step.id);
      return { call, info: infoOf(session, call), key: idempotencyKeyOf(session, call), since: session.credentialsAt };
    },
    async ({ call, info, key, since }) => {
      const switches = await store.switches.on(ref.tenant, specOf(call));
      const { dryRun, missing } = switches.disabled ? {} : await tryDryRun(step, info, call, key);
      if (missing && !call.from) return awaitCredentials(step, call.id, missing, since);
      return store.journal.withSession(ref, step.seq, async (session, append) => {
        if (awaitsStep(session, step.id)) {
          const { guards, ...tallies } = await readTallies(step, session, call);
          const data = { callId: call.id, tool: call.tool, ...switches, ...tallies, dryRun };
          await append(step.id, { type: 'openclaw.action_assessed', data }, guards);
        }
        return outcomeOf(session, step.id);
      });
    },
  );
}

/** The guards make the commit fail, and this be read again, if another session has had a call held or approved meanwhile. */
async function readTallies({ store }: Services, session: Session, call: Call) {
  const spec = specOf(call);
  const guards: LedgerGuard[] = [];
  const read = async (key: string, windowMs: number | null) => {
    const since = new Date(windowMs === null ? 0 : Date.now() - windowMs).toISOString();
    const entries = await store.ledger.read(session.ref.tenant, key, since);
    guards.push({ key, since, max: entries.length });
    return unreleased(entries);
  };
  const keys = ledgerKeys(session, spec, call.args);
  const [waiting, done] = await Promise.all(
    [keys.pending, keys.target].map(async (key) => (await read(key, keys.targetWindowMs)).at(-1)?.id),
  );
  const proposalId = waiting ?? done;
  const twin = proposalId === undefined ? undefined : { proposalId, waits: waiting !== undefined };
  if (spec.autoApprove === null) return { totals: { count: 0, sum: {} }, repeatOf: null, twin, guards };
  const totals = totalsOf(await read(keys.totals, DAY_MS), call.args);
  return { totals, repeatOf: spec.autoApproveRepeats ? null : (proposalId ?? null), twin, guards };
}

/** Gives nothing if the tool offers no dry run. `missing` names the credentials that it failed for want of. */
export async function tryDryRun(
  services: Services,
  info: SessionInfo,
  call: Pick<Call, 'tool' | 'args' | 'raw'>,
  idempotencyKey: string,
  rejected: string[] = [],
): Promise<{ dryRun?: Assessment['dryRun']; missing?: string[] }> {
  const { tools, manifest } = await services.agents(info.profile).catalog();
  const tool = tools.get(call.tool);
  if (!tool?.dryRun) return {};
  // The dry run has its own key, or a system that remembers keys would take the real call for a repeat.
  const context = { ...contextOf(services, info, manifest), idempotencyKey: `${idempotencyKey}_dry_run` };
  let lent = NOTHING_LENT;
  try {
    lent = await credentialsFor(services, info, tool, rejected);
    const { missing, values: credentials } = lent;
    if (missing.length > 0)
      return { dryRun: { ok: false, text: `It needs the credential ${missing.join(', ')}` }, missing };
    const args = await argumentsToRun(tool, call);
    const plan = await withinTime(tool.spec.timeoutMs, (signal) =>
      tool.dryRun?.(args, { ...context, credentials, signal }),
    );
    return { dryRun: { ok: true, text: clip(lent.hide(resultText(plan)), LIMITS.toolPageChars) } };
  } catch (error) {
    if (error instanceof CredentialRejected && Object.hasOwn(lent.values, error.credential)) {
      await lent.forget(error.credential);
      return tryDryRun(services, info, call, idempotencyKey, [...rejected, error.credential]);
    }
    return { dryRun: { ok: false, text: clip(lent.hide(messageOf(error)), LIMITS.errorDetailChars) } };
  }
}

/** A step that runs when a proposal has waited for some time. A decision that came first has made it obsolete. */
export const afterWaiting =
  (type: `openclaw.action_${'reminded' | 'escalated' | 'expired'}`) =>
  (step: Step): Promise<StepOutcome> =>
    finish(step, ({ proposals }) => {
      const { id: proposalId, tool } = must(
        [...proposals.values()].find(({ seq }) => step.id.endsWith(`-${seq}`)),
        step.id,
      );
      return { type, data: { proposalId, tool } };
    });
