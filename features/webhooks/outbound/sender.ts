import { errorFields, type Logger } from '../../../core/logger.ts';
import { must } from '../../../core/session/state.ts';
import { backoffMs } from '../../../core/types/retry.ts';
import type { Store } from '../../../store/index.ts';
import type { Endpoints } from './endpoints.ts';
import type { Webhook } from './options.ts';
import { type Failure, payloadOf, post } from './post.ts';
import type { Claim } from './store.ts';
import { createWebhookQueue } from './store.ts';

const POLL_MS = 500;
/** For each endpoint, so that a slow one holds up only itself. */
const AT_ONCE = 8;
/** How long a claim outlasts its request's timeout. */
const HOLD_MARGIN_MS = 15_000;

/** Sends the deliveries that are due. Any number of processes may do so at once. */
export function startWebhookSender(
  store: Pick<Store, 'database' | 'scope'>,
  endpoints: Endpoints,
  logger: Logger,
): { stop(): Promise<void> } {
  const queue = createWebhookQueue(store.database);
  const lanes = [...endpoints].flatMap(([tenant, webhooks]) =>
    webhooks.map((webhook) => ({
      ref: { tenant, endpoint: webhook.endpoint },
      webhook,
      sending: new Map<AbortController, Promise<void>>(),
    })),
  );

  let stopped = false;
  let claiming: Promise<void> | undefined;
  let askedAgain = false;
  const warn = (error: unknown) => logger.warn(errorFields(error), 'Could not work the queue of webhooks');

  async function attempt(webhook: Webhook, claim: Claim, signal: AbortSignal): Promise<unknown> {
    const failure = await post(webhook, claim.id, await payloadOf(store.scope(claim.tenant), claim, webhook), signal);
    if (!failure) return queue.delivered(claim);
    if (stopped && signal.aborted) return queue.release(claim);
    const retryInMs = retryDelayMs(webhook, claim, failure);
    if (retryInMs === null) logger.warn({ delivery: claim.id, error: failure.error }, 'Gave up on a webhook');
    return queue.failed(claim, failure.error, retryInMs);
  }

  function send(claim: Claim): void {
    const lane = lanes.find(({ ref }) => ref.tenant === claim.tenant && ref.endpoint === claim.endpoint);
    const { webhook, sending } = must(lane, claim.endpoint);
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), webhook.timeoutMs);
    const done = () => {
      clearTimeout(timer);
      sending.delete(controller);
      wake();
    };
    sending.set(controller, attempt(webhook, claim, controller.signal).catch(warn).then(done));
  }

  async function claimDue(): Promise<void> {
    const wanted = lanes.map(({ ref, webhook, sending }) => ({
      ...ref,
      room: AT_ONCE - sending.size,
      holdMs: webhook.timeoutMs + HOLD_MARGIN_MS,
    }));
    for (const claim of await queue.claim(wanted)) send(claim);
  }

  function wake(): void {
    askedAgain = claiming !== undefined;
    if (stopped || claiming) return;
    claiming = claimDue()
      .catch(warn)
      .then(() => {
        claiming = undefined;
        if (askedAgain) wake();
      });
  }

  const poll = setInterval(wake, POLL_MS);
  return {
    /** Requests under way are cut short, and stay due. */
    async stop() {
      stopped = true;
      clearInterval(poll);
      await claiming;
      const underWay = lanes.flatMap(({ sending }) => [...sending]);
      for (const [controller] of underWay) controller.abort();
      await Promise.all(underWay.map(([, ended]) => ended));
    },
  };
}

/** Null when there is to be no further attempt. */
export function retryDelayMs(
  { retry }: Webhook,
  { attempts }: Pick<Claim, 'attempts'>,
  { isFinal, retryAfterMs = 0 }: Failure,
): number | null {
  if (isFinal || attempts >= retry.attempts) return null;
  // Spread out, so that the deliveries of one outage do not all return at once.
  const backoff = backoffMs(retry, attempts) * (0.9 + Math.random() * 0.2);
  return Math.round(Math.max(backoff, Math.min(retryAfterMs, retry.maxDelayMs)));
}
