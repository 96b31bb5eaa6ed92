import { decisionStatement } from '../core/chain.ts';
import type { Draft } from '../core/events.ts';
import { errorFields } from '../core/logger.ts';
import { callOfStep } from '../core/plan.ts';
import { proposalDigest } from '../core/rules/approval.ts';
import { type Call, callOf, idempotencyKeyOf, must, proposalOf, type Session, toolOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { messageOf } from '../core/text.ts';
import { isPrivileged, type Tool, type ToolContext, type ToolSpec } from '../core/tool.ts';
import { type Attempt, attemptTool, fault, refused, succeeded } from '../tools/attempt.ts';
import { deadlineFor, finish, isDue, outcomeOf, RetryLater, type Step, whenDue } from './step.ts';

/** What an attempt needs of the session, copied out of it. */
interface Job {
  call: Pick<Call, 'id' | 'args' | 'raw'>;
  spec: ToolSpec;
  agent: string;
  context: Omit<ToolContext, 'signal'>;
  /** When an earlier attempt, whose outcome is unknown, began. */
  inDoubtSince: number | null;
  approval: { statement: string; signature: string | undefined } | null;
}

/** ACT: one attempt at one tool call. */
export function runTool(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => jobOf(session, must(callOfStep(session, step.id), step.id)),
    async (job) => {
      const startedAt = Date.now();
      const record = (attempt: Attempt, source: 'tool' | 'reconcile' = 'tool') =>
        recordAttempt(step, job, attempt, { source, durationMs: Date.now() - startedAt });

      const ready = await prepare(step, job);
      if ('kind' in ready) return record(keepingDoubt(job, ready));
      const { tool, args } = ready;
      if (job.spec.tier === 'read') return record(await attemptInTime(step, job, tool, args));

      const intent = await declareIntent(step, job);
      if (typeof intent === 'object') return intent;
      const recordLate = (late: Attempt) => {
        if (late.kind === 'fault') return;
        record(late).catch((error) => step.logger.error(errorFields(error), 'Could not record a late outcome'));
      };
      const attempt =
        intent === 'ours' || job.spec.idempotent
          ? keepingDoubt(job, await attemptInTime(step, job, tool, args, recordLate))
          : fault('interrupted', 'The worker was lost after the tool had started.', true);
      if (attempt.kind === 'result' || !attempt.mayHaveRun || job.spec.idempotent) return record(attempt);
      return record(await reconcile(step, job, tool, args, attempt), 'reconcile');
    },
  );
}

function jobOf(session: Session, call: Call): Job {
  const { actor, subject, metadata, agent } = session.identity;
  const { tenant, id: sessionId } = session.ref;
  const idempotencyKey = idempotencyKeyOf(session, call);
  // Copies, so that a tool which changes its arguments cannot change the session.
  const own = structuredClone({ args: call.args, raw: call.raw, subject: subject ?? undefined, metadata });
  return {
    call: { id: call.id, args: own.args, raw: own.raw },
    spec: must(toolOf(session, call.tool), call.tool),
    agent,
    context: { tenant, sessionId, actor, subject: own.subject, metadata: own.metadata, idempotencyKey },
    inDoubtSince: call.status === 'started' ? Date.parse(must(call.startedAt, 'intent')) : null,
    approval: approvalOf(session, call),
  };
}

/** The statement is rebuilt from the arguments that are about to run, so an approval of any others fails. */
function approvalOf(session: Session, call: Call): Job['approval'] {
  const { proposalId, tool } = call;
  const decision = proposalId && proposalOf(session, proposalId).decision;
  if (!decision) return null;
  const digest = proposalDigest(session, proposalId, tool, call);
  const statement = decisionStatement(session.ref, { proposalId, digest, verdict: 'approve', actor: decision.actor });
  return { statement, signature: decision.signature };
}

/** Finds the tool's code, and makes sure that it may run as this process has it now. */
async function prepare(
  step: Step,
  { call, spec, agent, approval }: Job,
): Promise<{ tool: Tool; args: unknown } | Attempt> {
  const tool = (await step.agents(agent).catalog()).tools.get(spec.name);
  if (!tool) return fault('transport', `This worker has no tool named ${spec.name}.`, false);
  if (isPrivileged(spec.tier) || isPrivileged(tool.spec.tier)) {
    const approved = approval && (await step.store.keyring.verify(approval.statement, approval.signature));
    if (!approved) return refused('It has no validly signed approval, so it was not run.');
  }
  if (!call.raw) return { tool, args: call.args };
  const parsed = await tool.parse(call.raw).catch((error) => ({ ok: false as const, problem: messageOf(error) }));
  return parsed.ok ? { tool, args: parsed.value } : refused(parsed.problem);
}

/** An attempt that never ran the tool says nothing of an earlier one, which may have. */
function keepingDoubt({ inDoubtSince }: Job, attempt: Attempt): Attempt {
  if (inDoubtSince === null) return attempt;
  if (attempt.kind === 'fault') return { ...attempt, mayHaveRun: true };
  return attempt.refused
    ? fault('interrupted', `An earlier attempt may have run. Now: ${attempt.text}`, true)
    : attempt;
}

/** Of all attempts at an effect, only one commits the intent. */
function declareIntent(step: Step, { call, spec }: Job): Promise<'ours' | 'earlier' | StepOutcome> {
  return step.store.journal.withSession(step.session, step.seq, async (session, append) => {
    if (!isDue(session, step.id)) return outcomeOf(session, step.id);
    if (callOf(session, call.id).status === 'started') return 'earlier';
    if (step.interrupted.aborted) throw new RetryLater('interrupted', 1);
    await append(step.id, { type: 'agent.effect_started', data: { callId: call.id, tool: spec.name } });
    return 'ours';
  });
}

/** A read is abandoned on a stop or a shutdown. An effect is waited for; past its timeout, `onLate` hears the end. */
async function attemptInTime(
  step: Step,
  { spec, context }: Job,
  tool: Tool,
  args: unknown,
  onLate?: (attempt: Attempt) => void,
): Promise<Attempt> {
  const deadline = deadlineFor(step, spec.timeoutMs, { abandonable: spec.tier === 'read' });
  const running = attemptTool(tool, args, { ...context, signal: deadline.signal });
  try {
    return await deadline.race(running);
  } catch {
    if (deadline.cause() === 'interrupted') throw new RetryLater('interrupted', 1);
    running.then(onLate);
    return fault('timeout', `No result within ${spec.timeoutMs} ms.`, true);
  } finally {
    deadline.release();
  }
}

/** That an effect has not happened yet proves nothing while the attempt may still be on its way. */
async function reconcile(
  step: Step,
  { spec, context, inDoubtSince }: Job,
  tool: Tool,
  args: unknown,
  unknown: Extract<Attempt, { kind: 'fault' }>,
): Promise<Attempt> {
  if (!tool.reconcile) return unknown;
  const mayRunForMs = unknown.code === 'interrupted' ? (inDoubtSince ?? Date.now()) + spec.timeoutMs - Date.now() : 0;
  const deadline = deadlineFor(step, spec.timeoutMs, { abandonable: false });
  try {
    const found = await deadline.race(Promise.resolve(tool.reconcile(args, { ...context, signal: deadline.signal })));
    if (found.happened === true) return succeeded(tool, found.result);
    if (found.happened !== false || unknown.code === 'timeout') return unknown;
  } catch (error) {
    return fault(unknown.code, `${unknown.detail} Its reconcile failed too: ${messageOf(error)}`, true);
  } finally {
    deadline.release();
  }
  if (mayRunForMs > 0) throw new RetryLater('awaiting_earlier_attempt', mayRunForMs);
  return { ...unknown, mayHaveRun: false };
}

function recordAttempt(
  step: Step,
  { call, spec }: Job,
  attempt: Attempt,
  how: { source: 'tool' | 'reconcile'; durationMs: number },
): Promise<StepOutcome> {
  const about = { callId: call.id, tool: spec.name };
  const isEffect = spec.tier !== 'read';
  if (attempt.kind === 'fault') {
    const { code, detail, mayHaveRun } = attempt;
    const data = { ...about, code, outcomeUnknown: isEffect && mayHaveRun, detail };
    return finish(step, () => ({ type: 'agent.tool_failed', data }));
  }
  const { ok, text } = attempt;
  const returned: Draft = { type: 'agent.tool_returned', data: { ...about, ok, ...how, text } };
  return finish(
    step,
    () => returned,
    (session) => {
      if (!isEffect) return undefined;
      const { status } = callOf(session, call.id);
      const settlesIt = status === 'dead' || status === 'ready';
      return settlesIt ? returned : { type: 'agent.tool_returned_late', data: { ...about, ok, text } };
    },
  );
}
