import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { defineSearchAttributeKey, SearchAttributeType } from '@temporalio/common';
import { errorFields, type Logger } from '../../core/logger.ts';
import type { Plan } from '../../core/loop.ts';
import { NOTICE_SIGNAL, SEARCH_ATTRIBUTES, type SessionInput } from '../../core/step.ts';
import type { Audience, SessionAudience } from '../../core/types/identity.ts';
import type { Store } from '../../store/index.ts';
import type { Delivery } from '../../store/outbox.ts';

const SWEEP_MS = 1000;

/** Has nothing to run, so that the notice which comes with it makes the workflow read the log. */
const UNKNOWN_PLAN: Plan = { seq: 0, status: 'running', commands: [] };

export function taskQueueOf({ installationId }: Store, audience: Audience): string {
  return `bridle-${installationId}-${audience}`;
}

/** Sends committed notices to the sessions' workflows: at once, and again from the outbox until Temporal has them. */
export function startDispatcher(
  store: Store,
  temporal: Client,
  logger: Logger,
  {
    onAudience,
    takesTurns,
    ...options
  }: Pick<SessionInput, 'indexed' | 'stepsPerRun'> & {
    /** Whether tenants take turns in the task queue, which an eager start would go around. */
    takesTurns?: boolean;
    onAudience(audience: SessionAudience): Promise<void>;
  },
): { stop(): Promise<void> } {
  const delivered: Delivery[] = [];
  const sending = new Map<string, Promise<void>>();

  function startOptions({ session, agent, audience }: Delivery, plan: Plan) {
    const values = { tenant: session.tenant, audience, status: plan.status };
    const attributes = (['tenant', 'audience', 'status'] as const).map((name) => ({
      key: defineSearchAttributeKey(SEARCH_ATTRIBUTES[name], SearchAttributeType.KEYWORD),
      value: values[name],
    }));
    const args: [SessionInput] = [{ tenant: session.tenant, plan, ...options }];
    return {
      workflowId: session.id,
      taskQueue: taskQueueOf(store, audience),
      staticSummary: `Agent \`${agent}\`, ${audience} audience`,
      typedSearchAttributes: options.indexed ? attributes : undefined,
      priority: takesTurns ? { fairnessKey: session.tenant } : undefined,
      args,
    };
  }

  async function deliver(delivery: Delivery): Promise<void> {
    const { notice, firstPlan, closed } = delivery;
    await onAudience(delivery.audience);
    if (firstPlan) {
      const start = startOptions(delivery, firstPlan);
      await temporal.workflow.start('session', {
        ...start,
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        requestEagerStart: !takesTurns,
      });
    } else {
      // This also revives a session whose workflow was terminated, or lost with its server. A closed session gets a
      // workflow only if it never had one: otherwise its first notice, if late, would start one that never ends.
      await temporal.workflow.signalWithStart('session', {
        ...startOptions(delivery, UNKNOWN_PLAN),
        workflowIdReusePolicy: closed ? 'REJECT_DUPLICATE' : 'ALLOW_DUPLICATE',
        signal: NOTICE_SIGNAL,
        signalArgs: [notice],
      });
    }
  }

  function send(delivery: Delivery): void {
    const key = `${delivery.session.id}/${delivery.notice.seq}`;
    if (sending.has(key)) return;
    const confirm = () => void delivered.push(delivery);
    const attempt = deliver(delivery).then(confirm, (error) => {
      if (error instanceof WorkflowExecutionAlreadyStartedError) confirm();
      else
        logger.warn(
          { session: delivery.session.id, ...errorFields(error) },
          'Temporal did not take a notice; will resend',
        );
    });
    sending.set(
      key,
      attempt.finally(() => sending.delete(key)),
    );
  }

  async function confirmDelivered(): Promise<void> {
    if (delivered.length > 0) await store.outbox.confirm(delivered.splice(0));
  }

  let sweeping: Promise<void> | undefined;
  const timer = setInterval(() => {
    sweeping ??= confirmDelivered()
      .then(async () => (await store.outbox.claimOverdue()).forEach(send))
      .catch((error) => logger.warn(errorFields(error), 'Could not sweep the outbox'))
      .finally(() => {
        sweeping = undefined;
      });
  }, SWEEP_MS);
  store.journal.onDelivery(send);

  return {
    async stop() {
      clearInterval(timer);
      store.journal.onDelivery(() => {});
      await sweeping;
      // Whatever is still unsent stays in the outbox for the next start.
      await Promise.race([Promise.all(sending.values()), sleep(SWEEP_MS, undefined, { ref: false })]);
      await confirmDelivered();
    },
  };
}
