import {
  defineSearchAttributeKey,
  SearchAttributeType,
  WorkflowExecutionAlreadyStartedError,
} from '@temporalio/common';
import {
  CancellationScope,
  continueAsNew,
  defineSignal,
  isCancellation,
  log,
  scheduleActivity,
  scheduleLocalActivity,
  setDefaultSignalHandler,
  setHandler,
  sleep,
  startChild,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import { type Command, type Host, type Notice, type Plan, startLoop } from '../core/loop.ts';
import {
  HEARTBEAT_TIMEOUT_MS,
  type InboxInput,
  LOCAL_RETRY_LIMIT_MS,
  NOTICE_SIGNAL,
  SEARCH_ATTRIBUTES,
  type SessionInput,
  type StepInput,
  type StepOutcome,
} from '../core/step.ts';

const noticeSignal = defineSignal<[Notice]>(NOTICE_SIGNAL);
const statusAttribute = defineSearchAttributeKey(SEARCH_ATTRIBUTES.status, SearchAttributeType.KEYWORD);

/**
 * Temporal retries without limit, because a worker or the database may be down for any time. The limits of a tool's
 * or a model's own policy are kept by the rules, which end the step with a dead letter.
 */
const retry = { initialInterval: 200, maximumInterval: 10_000 };

const READ_LOG = { lane: 'local', summary: 'read the log', timeoutMs: 0 } as const;

/** A step keeps its own timeout. Temporal's is only for a worker that hangs, so it allows for hooks and commits. */
const attemptTimeout = (timeoutMs: number) => 2 * timeoutMs + 30_000;

/** Temporal's timeline shows a local activity's type but not its summary, so the type names the tool. */
const activityOf = ({ kind, tool }: Command) => (tool === undefined ? kind : `${kind}:${tool}`);

/** One agent session. It runs the steps that the event log calls for, and decides nothing itself. */
export async function session(input: SessionInput): Promise<void> {
  const { plan, unread } = await new Promise<Pick<SessionInput, 'plan' | 'unread'>>((resolve, reject) => {
    const host = temporalHost(input, (plan, unread) => resolve({ plan, unread }), reject);
    setHandler(noticeSignal, startLoop(host, input.plan, [...(input.unread ?? [])]));
    setDefaultSignalHandler(() => log.warn('Ignored a signal that is not a notice'));
    CancellationScope.current().cancelRequested.catch(reject);
  }).catch((error) => (isCancellation(error) ? suspend(input) : Promise.reject(error)));
  if (plan.status !== 'closed') await continueAsNew<typeof session>({ ...input, plan, unread });
}

/** A session outlives any run, so cancelling one suspends the session, and a fresh run waits for it to be resumed. */
async function suspend({ tenant }: SessionInput): Promise<Pick<SessionInput, 'plan' | 'unread'>> {
  const options = { summary: 'suspend the session', retry, startToCloseTimeout: attemptTimeout(0) };
  const { plan } = await CancellationScope.nonCancellable(() =>
    scheduleLocalActivity<StepOutcome>('cancelled', [{ tenant, runId: workflowInfo().runId }], options),
  );
  // This run can no longer read notices, so the next one reads the log in any case.
  return { plan, unread: [{ seq: plan.seq, type: 'agent.session.suspended' }] };
}

/**
 * The child waits for a notice that its log exists. It is abandoned, so that it outlives this run: its result and a
 * stop both travel through the logs. An earlier run may have started it already.
 */
async function startChildSession({ tenant, indexed, stepsPerRun }: SessionInput, workflowId: string): Promise<void> {
  const inherited = workflowInfo()
    .typedSearchAttributes.getAll()
    .filter(({ key }) => key.name === SEARCH_ATTRIBUTES.tenant || key.name === SEARCH_ATTRIBUTES.audience);
  await startChild<typeof session>('session', {
    workflowId,
    args: [{ tenant, indexed, stepsPerRun, plan: { seq: 0, status: 'running', commands: [] } }],
    staticSummary: 'Child session',
    typedSearchAttributes: indexed ? [...inherited, { key: statusAttribute, value: 'running' }] : undefined,
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    parentClosePolicy: 'ABANDON',
    cancellationType: 'ABANDON',
  }).catch((error) => {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  });
}

function temporalHost(input: SessionInput, onEnd: Host['onEnd'], fail: (error: unknown) => void): Host {
  const { tenant, indexed, stepsPerRun } = input;
  let status = input.plan.status;
  let steps = 0;
  const root = CancellationScope.current();

  function schedule(
    name: string,
    argument: StepInput | InboxInput,
    { lane, summary, timeoutMs }: Pick<Command, 'lane' | 'summary' | 'timeoutMs'>,
    done: (next: Plan) => void,
  ): void {
    steps += 1;
    const options = { summary, retry, startToCloseTimeout: attemptTimeout(timeoutMs) };
    const outcome =
      lane === 'local'
        ? scheduleLocalActivity<StepOutcome>(name, [argument], {
            ...options,
            localRetryThreshold: LOCAL_RETRY_LIMIT_MS,
          })
        : scheduleActivity<StepOutcome>(name, [argument], { ...options, heartbeatTimeout: HEARTBEAT_TIMEOUT_MS });
    outcome.then(({ plan }) => done(plan), fail);
  }

  return {
    run(command, seq, done) {
      const step = () => schedule(activityOf(command), { tenant, step: command.id, seq }, command, done);
      if (command.child === undefined) step();
      else startChildSession(input, command.child).then(step, fail);
    },
    read: (notices, seq, done) => schedule('inbox', { tenant, notices, seq }, READ_LOG, done),
    now: () => Date.now(),
    setAlarm(at, ring) {
      const scope = new CancellationScope({ parent: root, cancellable: true });
      // It rejects only when it is cancelled.
      scope
        .run(() =>
          sleep(at - Date.now(), { summary: 'idle timeout, the expiry of a proposal, or a wait for a provider' }),
        )
        .then(ring, () => {});
      return () => scope.cancel();
    },
    onStatus(next) {
      if (indexed && next !== status) upsertSearchAttributes([{ key: statusAttribute, value: next }]);
      status = next;
    },
    shouldRollOver: () => steps >= stepsPerRun || workflowInfo().continueAsNewSuggested,
    onEnd,
  };
}
