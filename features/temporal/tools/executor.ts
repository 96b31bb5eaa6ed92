// Runs a tool's call as one Temporal execution, which every attempt at the call finds by its id.
import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import type { ContextRequest } from '../../../activities/extension.ts';
import { awaitsStep } from '../../../core/rules/plan.ts';
import type { Session } from '../../../core/session/state.ts';
import { type ToolContext, TransportError } from '../../../core/types/tool.ts';
import type { WorkServices } from '../../feature.ts';
import { type RunningWorker, startWorker } from '../worker.ts';
import type { Target } from './execution.ts';
import { toolErrorOf } from './failures.ts';

type Call = NonNullable<ContextRequest['call']>;

export type Executor = ReturnType<typeof createExecutor>;

const CANCEL_WITHIN_MS = 5000;

/** How often a person has asked for the call to be tried again. */
const retriesOf = ({ deadLetters }: Session, id: string) =>
  [...deadLetters.values()].filter(({ callId, resolution }) => callId === id && resolution?.action === 'retry').length;

/** A native connection ignores `withAbortSignal`, so a request can only be left behind. */
function unlessAborted<Result>(request: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener('abort', abort);
    request.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export function createExecutor({ temporal, store, logger }: WorkServices) {
  const ownQueue = `bridle-${store.installationId}-tools`;
  let worker: Promise<RunningWorker> | undefined;

  /** It costs a thread, so it starts with the first call of an activity. */
  async function serveOwnQueue(): Promise<void> {
    worker ??= startWorker(temporal, logger, { taskQueue: ownQueue }).catch((error) => {
      worker = undefined;
      throw error;
    });
    await worker;
  }

  async function statusOf(workflowId: string) {
    try {
      return (await temporal.workflow.getHandle(workflowId).describe()).status.name;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return undefined;
      throw error;
    }
  }

  /** Each retry by a person allows one more execution, and only if the latest has ended without a result. */
  async function workflowIdOf({ step, id }: Call, key: string): Promise<string> {
    const idOf = (retry: number) => (retry === 0 ? `bridle-${key}` : `bridle-${key}-retry-${retry}`);
    const retries = await store.journal.withSession(step.session, step.seq, (session) => retriesOf(session, id));
    for (let earlier = retries - 1; earlier >= 0; earlier -= 1) {
      const status = await statusOf(idOf(earlier));
      if (status === 'RUNNING' || status === 'COMPLETED') return idOf(earlier);
    }
    return idOf(retries);
  }

  async function startOnce(workflowId: string, { kind, type, taskQueue, args, options }: Target): Promise<void> {
    const once = { workflowId, workflowIdReusePolicy: 'REJECT_DUPLICATE' } as const;
    try {
      if (kind === 'workflow') await temporal.workflow.start(type, { ...options, ...once, taskQueue, args });
      else {
        await serveOwnQueue();
        const call = [type, args, { ...options, taskQueue }];
        await temporal.workflow.start('bridleActivity', {
          ...once,
          taskQueue: ownQueue,
          args: call,
          staticSummary: type,
        });
      }
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }

  /** Nobody will rejoin a read whose turn was stopped. An effect is never cancelled. */
  async function cancelIfStopped({ step, spec }: Call, workflowId: string): Promise<void> {
    if (spec.tier !== 'read') return;
    if (await store.journal.withSession(step.session, step.seq, (session) => awaitsStep(session, step.id))) return;
    await temporal.withDeadline(Date.now() + CANCEL_WITHIN_MS, () => temporal.workflow.getHandle(workflowId).cancel());
  }

  return {
    async execute(target: Target, call: Call, { idempotencyKey, signal }: ToolContext): Promise<unknown> {
      // A worker that shuts down need not wait even for an effect, as the next one rejoins it.
      const leaving = AbortSignal.any([signal, call.step.interrupted]);
      let workflowId: string | undefined;
      try {
        workflowId = await workflowIdOf(call, idempotencyKey);
        leaving.throwIfAborted();
        await startOnce(workflowId, target);
        leaving.throwIfAborted();
        return await unlessAborted(temporal.workflow.getHandle(workflowId).result(), leaving);
      } catch (error) {
        if (!leaving.aborted) throw toolErrorOf(error, workflowId);
        // If this fails, the read only runs to its end.
        if (workflowId) await cancelIfStopped(call, workflowId).catch(() => {});
        throw new TransportError(`Stopped waiting for the execution ${workflowId}, which may still be running.`);
      }
    },

    stop: async () => (await worker)?.stop(),
  };
}
