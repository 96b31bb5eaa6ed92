// An effect waits for other sessions' effects on the same record, and is then checked against fresh look-ups.
import type { Draft } from '../core/events/index.ts';
import { resultDenial } from '../core/rules/denial.ts';
import { lookUpsJudgedBy } from '../core/rules/sequence.ts';
import type { Call } from '../core/session/call.ts';
import type { LedgerGuard } from '../core/session/ledger.ts';
import { othersEffectsIn, recordKeys } from '../core/session/records.ts';
import { type Session, specOf } from '../core/session/state.ts';
import type { Tool, ToolContext, ToolSpec } from '../core/types/tool.ts';
import { type Attempt, attemptTool, fault, lacking, refused } from '../tools/attempt.ts';
import { messageOf } from '../values/text.ts';
import { withinTime } from '../values/time.ts';
import { argumentsToRun } from './arguments.ts';
import { credentialsFor } from './credentials.ts';
import { RetryLater, type Step } from './step.ts';
import type { Job } from './tool-job.ts';

const EVER = new Date(0).toISOString();
const POLL_MS = 250;
/** How long past its timeout another session's effect may take to be settled, even if its worker was lost. */
const GRACE_MS = 120_000;

export type Place =
  | { kind: 'free'; guards: LedgerGuard[] }
  | { kind: 'refused'; reason: string }
  /** `started` counts the effects of other sessions that new look-ups will have seen. */
  | { kind: 'stale'; started: number; lookUps: Pick<Call, 'tool' | 'label' | 'args' | 'raw'>[] };

/** Throws `RetryLater` while the record is in use. The guards fail a commit if another session has moved meanwhile. */
export async function placeOnRecord({ store }: Step, session: Session, call: Call, current: ToolSpec): Promise<Place> {
  const specs = [specOf(call), current];
  const keys = [...new Set(specs.flatMap((spec) => recordKeys(spec, call.args)))];
  const entries = await Promise.all(keys.map((key) => store.ledger.read(session.ref.tenant, key, EVER)));
  const { started, runningUntil, inDoubt } = othersEffectsIn(entries.flat(), session.ref.id);
  if (runningUntil !== undefined && Date.now() < runningUntil + GRACE_MS)
    throw new RetryLater('record_in_use', POLL_MS);

  const lookUps = call.undo ? [] : [...new Set(specs.flatMap((spec) => lookUpsJudgedBy(session, spec, call.args)))];
  if (lookUps.length > 0 && (inDoubt || runningUntil !== undefined)) {
    const reason = 'Not run. Another session has an effect on the same record whose outcome is not known yet.';
    return { kind: 'refused', reason };
  }
  if (lookUps.length > 0 && started > (call.refreshed?.started ?? 0)) return { kind: 'stale', started, lookUps };
  return { kind: 'free', guards: keys.map((key, at) => ({ key, since: EVER, max: entries[at]?.length ?? 0 })) };
}

/** Makes the look-ups again. Gives the fact that records them, or why the call cannot go on. */
export async function lookAgain(
  step: Step,
  job: Job,
  { started, lookUps }: Extract<Place, { kind: 'stale' }>,
  { tools, context }: { tools: Map<string, Tool>; context: Omit<ToolContext, 'signal'> },
): Promise<Draft | Attempt> {
  const results: Record<string, string> = {};
  for (const lookUp of lookUps) {
    const failure = (why: string) => `Not run. Its record has changed, and ${lookUp.tool} failed on it: ${why}`;
    const tool = tools.get(lookUp.tool);
    if (tool?.spec.tier !== 'read') return refused(failure('There is no such look-up any more.'));
    const lent = await credentialsFor(step, job.info, tool, job.call.rejected).catch(messageOf);
    if (typeof lent === 'string') return fault('transport', failure(lent), false);
    if (lent.missing.length > 0) return lacking(lent.missing);
    const own = {
      ...context,
      credentials: lent.values,
      idempotencyKey: `${context.idempotencyKey}_${lookUp.label}_${started}`,
      markPrivate() {},
    };
    const attempt = await withinTime(tool.spec.timeoutMs, async (signal) =>
      attemptTool(tool, await argumentsToRun(tool, lookUp), { ...own, signal }),
    )
      .catch((error) => fault('transport', messageOf(error), false))
      .then(lent.hide);
    if (attempt.kind === 'fault') {
      if (attempt.credential) await lent.forget(attempt.credential);
      return { ...attempt, detail: failure(attempt.detail), mayHaveRun: false };
    }
    if (!attempt.ok) return refused(failure(attempt.text));
    const denial = await step.store.journal.withSession(step.session, step.seq, (session) =>
      resultDenial(session, tool.spec, lookUp.args, attempt.text),
    );
    if (denial) return refused(failure(denial));
    results[lookUp.label] = attempt.text;
  }
  return { type: 'agent.look_ups_refreshed', data: { callId: job.call.id, started, results } };
}
