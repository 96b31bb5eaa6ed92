import { ApplicationFailure, Context } from '@temporalio/activity';
import { errorFields, withFields } from '../core/logger.ts';
import { must } from '../core/session/state.ts';
import {
  HEARTBEAT_TIMEOUT_MS,
  LOCAL_RETRY_LIMIT_MS,
  type StepActivities,
  type StepInput,
  type StepOutcome,
} from '../core/step.ts';
import { ifErased, LATEST } from '../store/journal.ts';
import type { Telemetry } from '../telemetry/index.ts';
import { BridleError } from '../values/errors.ts';
import { UnknownAgent } from './agents.ts';
import { suspendIfItCrashes, watchForCrash } from './crash-loops.ts';
import type { StepDefinition } from './extension.ts';
import { readInbox } from './inbox.ts';
import { observeStep } from './observed.ts';
import { RetryLater, type Services, type Step } from './step.ts';
import { stepsOf } from './steps.ts';
import { suspend } from './suspend.ts';

/** A missing agent is retried, because during a deploy another worker may have it. */
const ATTEMPTS_TO_FIND_AGENT = 5;

const closedAt = (seq: number): StepOutcome => ({ plan: { seq, status: 'closed', commands: [] } });

/**
 * Binds the steps to Temporal: heartbeats, retries, and failures that are reduced to codes. `stopping` aborts when the
 * worker shuts down, which Temporal tells only its regular activities.
 */
export function createActivities(services: Services & { telemetry: Telemetry }, stopping: AbortSignal): StepActivities {
  const hasCrashed = watchForCrash(stopping);

  function run({ tenant, step: id, seq }: StepInput, work: (step: Step) => Promise<StepOutcome>) {
    const context = Context.current();
    const { attempt, isLocal, workflowExecution } = context.info;
    const session = { tenant, id: workflowExecution?.workflowId ?? '' };
    const interrupted = isLocal ? stopping : context.cancellationSignal;
    const logger = withFields(services.logger, { tenant, session: session.id, step: id });
    const step = { ...services, logger, session, id, seq: attempt > 1 ? LATEST : seq, interrupted, hasCrashed };
    return observeStep(services.telemetry, step, context.info, (observed) => attemptStep(context, observed, seq, work));
  }

  const activityOf =
    ({ run: work, mayCrash }: StepDefinition) =>
    (input: StepInput) =>
      run(
        input,
        mayCrash ? (step) => suspendIfItCrashes(step, Context.current().info.isLocal, () => work(step)) : work,
      );

  async function attemptStep(
    context: Context,
    step: Step,
    planned: number,
    work: (step: Step) => Promise<StepOutcome>,
  ) {
    const { attempt, isLocal } = context.info;
    const heartbeat = isLocal ? undefined : setInterval(() => context.heartbeat(), HEARTBEAT_TIMEOUT_MS / 5);
    try {
      return await work(step)
        // After a failover that lost commits, going on from the log could repeat an effect.
        .then((outcome) => (outcome.plan.seq < planned ? suspend(step, 'events_lost', `lost-${planned}`) : outcome))
        .catch(ifErased(closedAt))
        .catch((error) => {
          if (!(error instanceof UnknownAgent)) throw error;
          if (attempt < ATTEMPTS_TO_FIND_AGENT) throw new RetryLater('agent_not_configured', 500);
          return suspend(step, 'agent_not_configured');
        });
    } catch (error) {
      // A sooner retry would come back to this worker, and keep it from stopping.
      const handOverMs = isLocal && stopping.aborted ? LOCAL_RETRY_LIMIT_MS + 1 : undefined;
      if (error instanceof RetryLater) throw failure(error.code, Math.max(error.delayMs, handOverMs ?? 0));
      step.logger.error({ attempt, ...errorFields(error) }, 'A step failed');
      throw failure(error instanceof BridleError ? error.code : 'internal', handOverMs);
    } finally {
      clearInterval(heartbeat);
    }
  }

  const { tool, ...others } = stepsOf(services);
  return {
    ...Object.fromEntries(Object.entries(others).map(([kind, step]) => [kind, activityOf(step)])),
    default: activityOf(must(tool, 'tool step')),
    cancelled: ({ tenant, runId }) =>
      run({ tenant, step: 'cancelled', seq: 0 }, (step) => suspend(step, 'workflow_cancelled', runId)),
    inbox: ({ tenant, notices, seq }) => run({ tenant, step: 'inbox', seq }, (step) => readInbox(step, notices)),
  };
}

/** An error's own message may quote tenant text or a secret, and history is no place for either. */
export function failure(code: string, nextRetryDelay?: number): ApplicationFailure {
  return Object.assign(ApplicationFailure.create({ type: code, message: code, nextRetryDelay }), { stack: '' });
}
