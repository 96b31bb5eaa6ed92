// The metrics and the spans of steps, and of the tools that they run.
import { context, ROOT_CONTEXT, type Span, type Tracer, trace } from '@opentelemetry/api';
import type { ApplicationFailure, Info } from '@temporalio/activity';
import { callOfStep } from '../core/rules/plan.ts';
import type { ToolSpec } from '../core/types/tool.ts';
import { markFailed } from '../telemetry/event-spans.ts';
import type { Telemetry } from '../telemetry/index.ts';
import { attributesOf, contextOfTurn } from '../telemetry/turn-trace.ts';
import type { Attempt } from '../tools/attempt.ts';
import { RetryLater, type Step } from './step.ts';

/** `chat` and `execute_tool` spans already cover `model` and `tool` steps, and `inbox` only reads the log. */
const WITHOUT_SPAN = new Set(['model', 'tool', 'inbox']);

const codeOf = (failure: unknown) => (failure as ApplicationFailure).type ?? 'internal';

/** `work` rejects only with a failure that has been reduced to its code. */
export async function observeStep<Result>(
  { metrics, tracer }: Telemetry,
  step: Step,
  { isLocal, currentAttemptScheduledTimestampMs: scheduledAt }: Info,
  work: (step: Step) => Promise<Result>,
): Promise<Result> {
  const [kind = step.id] = step.id.split('-');
  const startedAt = performance.now();
  let outcome = 'ok';
  if (!isLocal) metrics.stepWaits.observe(Math.max(Date.now() - scheduledAt, 0) / 1000);
  metrics.openSteps.inc();
  try {
    return await (tracer ? traceStep(tracer, step, kind, work) : work(step));
  } catch (failure) {
    outcome = codeOf(failure);
    throw failure;
  } finally {
    metrics.openSteps.dec();
    metrics.steps.observe({ kind, outcome }, (performance.now() - startedAt) / 1000);
  }
}

/** Whatever the step runs, the user's instrumented code included, joins the trace of its turn. */
async function traceStep<Result>(tracer: Tracer, step: Step, kind: string, work: (step: Step) => Promise<Result>) {
  const found = await step.store.journal
    .withSession(step.session, step.seq, (session) => {
      const call = callOfStep(session, step.id);
      // An undo is a call without a turn.
      const turn = call ? session.turns.get(call.turnId) : session.turn;
      return (call ?? turn) && { parent: turn ? contextOfTurn(turn) : ROOT_CONTEXT, attributes: attributesOf(session) };
    })
    // The step itself will meet the same error, and handle it.
    .catch(() => null);
  if (!found) return context.with(ROOT_CONTEXT, () => work(step));

  const { parent, attributes } = found;
  const run = () => work({ ...step, tracing: { tracer, attributes } });
  if (WITHOUT_SPAN.has(kind)) return context.with(parent, run);
  return inSpan(tracer.startSpan(kind, { attributes: { ...attributes, 'bridle.step.id': step.id } }, parent), run);
}

export function traceTool(
  { tracing }: Step,
  { name, tier }: ToolSpec,
  callId: string,
  attempt: () => Promise<Attempt>,
): Promise<Attempt> {
  if (!tracing) return attempt();
  const attributes = {
    ...tracing.attributes,
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': name,
    'gen_ai.tool.call.id': callId,
    'gen_ai.tool.type': 'function',
    'bridle.tool.tier': tier,
  };
  const span = tracing.tracer.startSpan(`execute_tool ${name}`, { attributes });
  return inSpan(span, async () => {
    const ended = await attempt();
    if (ended.kind === 'fault') markFailed(span, ended.code);
    else if (!ended.ok) markFailed(span, ended.refused ? 'refused' : 'error');
    return ended;
  });
}

async function inSpan<Result>(span: Span, work: () => Promise<Result>): Promise<Result> {
  try {
    return await context.with(trace.setSpan(ROOT_CONTEXT, span), work);
  } catch (failure) {
    markFailed(span, failure instanceof RetryLater ? failure.code : codeOf(failure));
    throw failure;
  } finally {
    span.end();
  }
}
