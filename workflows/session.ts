import { defineSearchAttributeKey, SearchAttributeType } from '@temporalio/common';
import {
  condition,
  continueAsNew,
  defineSignal,
  log,
  scheduleActivity,
  scheduleLocalActivity,
  setDefaultSignalHandler,
  setHandler,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import { type Command, type Notice, type Plan, runLoop } from '../core/loop.ts';
import {
  HEARTBEAT_TIMEOUT_MS,
  type InboxInput,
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

/** A step keeps its own timeout. Temporal's is only for a worker that hangs, so it allows for hooks and commits. */
const attemptTimeout = (timeoutMs: number) => 2 * timeoutMs + 30_000;

/** One agent session. It runs the steps that the event log calls for, and judges nothing itself. */
export async function session(input: SessionInput): Promise<void> {
  const { tenant, indexed, stepsPerRun } = input;
  const inbox = input.unread ?? [];
  let status = input.plan.status;
  let steps = 0;
  setHandler(noticeSignal, (notice) => void inbox.push(notice));
  setDefaultSignalHandler(() => log.warn('Ignored a signal that is not a notice'));

  async function schedule(
    name: string,
    argument: StepInput | InboxInput,
    { lane, summary, timeoutMs }: Pick<Command, 'lane' | 'summary' | 'timeoutMs'>,
  ): Promise<Plan> {
    steps += 1;
    const options = { summary, retry, startToCloseTimeout: attemptTimeout(timeoutMs) };
    const outcome = await (lane === 'local'
      ? scheduleLocalActivity<StepOutcome>(name, [argument], options)
      : scheduleActivity<StepOutcome>(name, [argument], { ...options, heartbeatTimeout: HEARTBEAT_TIMEOUT_MS }));
    return outcome.plan;
  }

  const plan = await runLoop(
    {
      inbox,
      run: (command, seq) => schedule(command.kind, { tenant, step: command.id, seq }, command),
      read: (notices) =>
        schedule('inbox', { tenant, notices }, { lane: 'local', summary: 'read the log', timeoutMs: 0 }),
      now: () => Date.now(),
      waitFor: (ready, deadline) =>
        deadline === undefined
          ? condition(ready)
          : condition(ready, deadline - Date.now(), { summary: 'idle timeout' }),
      onStatus(next) {
        if (indexed && next !== status) upsertSearchAttributes([{ key: statusAttribute, value: next }]);
        status = next;
      },
      shouldRollOver: () => steps >= stepsPerRun || workflowInfo().continueAsNewSuggested,
    },
    input.plan,
  );
  if (plan.status !== 'closed') await continueAsNew<typeof session>({ ...input, plan, unread: inbox });
}
