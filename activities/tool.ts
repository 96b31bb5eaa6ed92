import { isDeepStrictEqual } from 'node:util';
import { errorFields } from '../core/logger.ts';
import { resultDenial } from '../core/rules/denial.ts';
import type { Call } from '../core/session/call.ts';
import type { Manifest } from '../core/session/manifest.ts';
import { START_WITHIN_MS } from '../core/session/records.ts';
import type { StepOutcome } from '../core/step.ts';
import type { Tool, ToolContext, ToolSpec } from '../core/types/tool.ts';
import { privateKind } from '../privacy/schema.ts';
import { type Attempt, attemptTool, failed, fault, lacking, refused, rejection, succeeded } from '../tools/attempt.ts';
import { kindOfError } from '../tools/errors.ts';
import { type Json, toJson } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { messageOf } from '../values/text.ts';
import { withinTime } from '../values/time.ts';
import type { Agent } from './agents.ts';
import { ArgumentsChanged, argumentsToRun } from './arguments.ts';
import { requestChild } from './children.ts';
import { declareIntent, objectionTo } from './clearance.ts';
import { contextOf } from './context.ts';
import { unlessItCrashes } from './crash-loops.ts';
import { credentialsFor } from './credentials.ts';
import { traceTool } from './observed.ts';
import { attend, awaitClient } from './pauses.ts';
import { lookAgain } from './records.ts';
import { heldByRestore } from './restored.ts';
import { deadlineFor, finish, RetryLater, type Step, whenDue } from './step.ts';
import { type Job, jobOf } from './tool-job.ts';
import { recordAttempt } from './tool-record.ts';

/** A call that is cleared to run. */
interface Ready {
  /** The tool's current code, with the tier that the call was made under. It is idempotent only if both say so. */
  tool: Tool;
  current: ToolSpec;
  args: unknown;
  context: Omit<ToolContext, 'signal'>;
  manifest: Manifest;
  tools: Map<string, Tool>;
}

/** ACT: one attempt at one tool call. */
export function runTool(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => jobOf(step, session),
    (job) => {
      const run = () => runJob(step, job);
      return job.mayFollowCrash ? unlessItCrashes(step, run, () => recordCrashes(step, job)) : run();
    },
  );
}

function recordCrashes(step: Step, job: Job): Promise<StepOutcome> {
  const detail = `Its worker was lost during ${LIMITS.lostAttempts} attempts in a row. The call may be what ends it.`;
  const attempt = keepingDoubt(job, fault('crashed', detail, false));
  return recordAttempt(step, job, attempt, { source: 'tool', durationMs: 0 });
}

async function runJob(step: Step, job: Job): Promise<StepOutcome> {
  const startedAt = Date.now();
  const record = (attempt: Attempt, source: 'tool' | 'reconcile' = 'tool') =>
    recordAttempt(step, job, attempt, { source, durationMs: Date.now() - startedAt });

  const ready = await prepare(step, job);
  if ('kind' in ready) return record(keepingDoubt(job, ready));
  if (ready.tool.children) return requestChild(step, job, ready.tool.children);
  const attended = attend(step, job.spec);
  if (attended) return attended;
  const { client } = ready.tool;
  if (client && job.spec.tier === 'read') return awaitClient(step, job.call.id, client);
  if (job.spec.tier === 'read') return record(await screened(step, job, ready, await attemptInTime(step, job, ready)));

  const held = await heldByRestore(step, job, ready);
  const taken = await takeSnapshot(job, ready);
  if ('kind' in taken) return record(taken);
  const declaredAt = Date.now();
  const intent = await declareIntent(step, job.call.id, ready, taken.snapshot);
  if (intent.kind === 'obsolete') return intent.outcome;
  if (intent.kind === 'refused') return record(refused(intent.reason));
  if (intent.kind === 'stale') {
    const found = await lookAgain(step, job, intent, ready);
    return 'kind' in found ? record(found) : finish(step, () => found);
  }
  job.intentAt = intent.at;
  if (held) return record(held, 'reconcile');
  if (client) return awaitClient(step, job.call.id, client);
  if (intent.kind === 'earlier') job.inDoubtSince = intent.at;
  else if (!job.spec.idempotent && Date.now() - declaredAt > START_WITHIN_MS) {
    return record(fault('interrupted', 'Not started, as its intent took too long to commit.', false));
  }
  const recordLate = (late: Attempt) => {
    if (late.kind === 'fault') return;
    record(late).catch((error) => step.logger.error(errorFields(error), 'Could not record a late outcome'));
  };
  const attempt =
    intent.kind === 'ours' || job.spec.idempotent
      ? keepingDoubt(job, await attemptInTime(step, job, ready, recordLate))
      : fault('interrupted', 'The worker was lost after the tool had started.', true);
  if (attempt.kind === 'result' || !attempt.mayHaveRun || job.spec.idempotent) return record(attempt);
  return record(await reconcile(job, ready, attempt), 'reconcile');
}

/** Finds the tool's code, and makes sure that it may run as this process has it now. */
async function prepare(step: Step, job: Job): Promise<Ready | Attempt> {
  const { call, spec, info, idempotencyKey, inDoubtSince, marks } = job;
  let agent: Agent;
  try {
    agent = step.agents(info.profile);
  } catch (error) {
    return fault('transport', messageOf(error), false);
  }
  const { tools, manifest } = await agent.catalog();
  const found = tools.get(spec.name);
  const current = found && call.undo ? reversal(found, call.undo) : found;
  if (!current)
    return fault('transport', `This worker has no ${call.undo ? 'undo for' : 'tool named'} ${spec.name}.`, false);
  if (spec.idempotent && !current.spec.idempotent) job.spec = { ...spec, idempotent: false };
  const tool = { ...current, spec: { ...current.spec, tier: spec.tier, idempotent: job.spec.idempotent } };
  marks.push(...current.spec.private.filter((mark) => !spec.private.some((known) => isDeepStrictEqual(known, mark))));
  const objection = await objectionTo(step, call.id, manifest, current.spec);
  if (objection) return refused(`Not run. ${objection}`);
  const markPrivate: ToolContext['markPrivate'] = (mark) => {
    const kind = privateKind.parse(mark.kind);
    marks.push('field' in mark ? { kind, field: String(mark.field) } : { kind, value: String(mark.value) });
  };
  const about = { step, id: call.id, spec, mayHaveRun: inDoubtSince !== null };
  try {
    job.lent = await credentialsFor(step, info, current, call.rejected);
    if (job.lent.missing.length > 0) return lacking(job.lent.missing);
    const credentials = { ...job.lent.values };
    const context = { ...contextOf(step, info, manifest, { markPrivate, call: about }), credentials, idempotencyKey };
    const args = await argumentsToRun(tool, call).catch((error) => {
      if (call.undo) return structuredClone(call.args);
      throw error;
    });
    return { tool, current: current.spec, args, context, manifest, tools };
  } catch (error) {
    const isVoid = error instanceof ArgumentsChanged && call.proposalId;
    return isVoid ? refused(`Not run, and its approval is void. ${error.message}`) : notRun(error);
  }
}

function notRun(error: unknown): Attempt {
  const message = messageOf(error);
  return kindOfError(error) === 'transport' ? fault('transport', message, false) : refused(`Not run. ${message}`);
}

async function takeSnapshot(
  { spec, inDoubtSince, lent }: Job,
  { tool, args, context }: Ready,
): Promise<{ snapshot?: Json } | Attempt> {
  if (!tool.snapshot || inDoubtSince !== null) return {};
  return withinTime(spec.timeoutMs, (signal) => tool.snapshot?.(args, { ...context, signal }))
    .then((value) => ({ snapshot: lent.hide(toJson(value)) }))
    .catch((error) => rejection(error, context) ?? notRun(error));
}

/** A tool's `undo`, as a tool in its own right. */
function reversal(
  { spec, parse, undo, isRefusal, credentials }: Tool,
  { snapshot, result }: NonNullable<Call['undo']>,
): Tool | undefined {
  return (
    undo && {
      spec,
      parse,
      run: (args, context) => undo(args, structuredClone({ snapshot, result }), context),
      isRefusal,
      credentials,
    }
  );
}

/** Keeps the outcome unknown if an earlier attempt may have run the tool, even though this attempt did not. */
function keepingDoubt({ inDoubtSince }: Job, attempt: Attempt): Attempt {
  if (inDoubtSince === null) return attempt;
  if (attempt.kind === 'fault') return { ...attempt, mayHaveRun: true };
  return attempt.refused
    ? fault('interrupted', `An earlier attempt may have run. Now: ${attempt.text}`, true)
    : attempt;
}

/** A read is abandoned on a stop or a shutdown, and an effect is not. After a timeout, `onLate` gets the outcome. */
function attemptInTime(
  step: Step,
  { spec, call, lent }: Job,
  { tool, args, context }: Ready,
  onLate?: (attempt: Attempt) => void,
): Promise<Attempt> {
  return traceTool(step, spec, call.id, async () => {
    const deadline = deadlineFor(step, spec.timeoutMs, { abandonable: spec.tier === 'read' });
    const running = attemptTool(tool, args, { ...context, signal: deadline.signal }).then(lent.hide);
    try {
      return await deadline.race(running);
    } catch {
      if (deadline.cause() === 'interrupted') throw new RetryLater('interrupted', 1);
      running.then(onLate);
      return fault('timeout', `No result within ${spec.timeoutMs} ms.`, true);
    } finally {
      deadline.release();
    }
  });
}

/** Applies `resultPolicy`. A withheld result is never stored: it may be about someone other than the subject. */
async function screened(step: Step, { call, spec }: Job, { tool }: Ready, attempt: Attempt): Promise<Attempt> {
  const thenAndNow = [spec, tool.spec].filter(({ resultPolicy }) => resultPolicy.length > 0);
  if (thenAndNow.length === 0 || attempt.kind !== 'result' || !attempt.ok) return attempt;
  const denial = await step.store.journal.withSession(step.session, step.seq, async (session) =>
    thenAndNow.map((each) => resultDenial(session, each, call.args, attempt.text)).find(Boolean),
  );
  return denial ? failed(denial) : attempt;
}

/** Asks the tool whether the effect happened. A "no" is not trusted while the attempt may still be running. */
async function reconcile(
  { spec, inDoubtSince }: Job,
  { tool, args, context }: Ready,
  unknown: Extract<Attempt, { kind: 'fault' }>,
): Promise<Attempt> {
  if (!tool.reconcile) return unknown;
  const overAt = (inDoubtSince ?? Date.now()) + START_WITHIN_MS + spec.timeoutMs;
  const mayRunForMs = unknown.code === 'interrupted' ? overAt - Date.now() : 0;
  try {
    const found = await withinTime(spec.timeoutMs, (signal) => tool.reconcile?.(args, { ...context, signal }));
    if (found?.happened === true) return succeeded(tool, found.result);
    if (found?.happened !== false || unknown.code === 'timeout') return unknown;
  } catch (error) {
    return fault(unknown.code, `${unknown.detail} Its reconcile failed too: ${messageOf(error)}`, true);
  }
  if (mayRunForMs > 0) throw new RetryLater('awaiting_earlier_attempt', mayRunForMs);
  return unknown.code === 'error' ? failed(unknown.detail) : { ...unknown, mayHaveRun: false };
}
