// Keeps a tenant's messages in step with the log. Any number of processes may do so at once.
import { setTimeout as sleep } from 'node:timers/promises';
import { WebAPIRateLimitedError } from '@slack/web-api';
import { tenantPolicyOf } from '../../config/tenant-policy.ts';
import { must } from '../../core/session/state.ts';
import { backoffMs } from '../../core/types/retry.ts';
import { isBatchId } from '../../resources/batches.ts';
import { ifErased } from '../../store/journal.ts';
import { digestOf } from '../../values/digest.ts';
import type { WorkServices } from '../feature.ts';
import { announcementOf, messageOf } from './blocks.ts';
import { type Card, cardOf } from './card.ts';
import { type ShownPart, shownParts } from './masking.ts';
import type { Workspace } from './options.ts';
import { type Claim, createQueue, type Posted } from './queue.ts';
import { botOf, failureFields, refusalIn } from './sdk.ts';

const POLL_MS = 500;
/** Slack takes one new message a second in a channel. */
const BETWEEN_POSTS_MS = 1000;
/** A batch changes with each row, and Slack takes about 50 edits a minute. */
const BATCH_REST_MS = 3000;
const RETRY = { attempts: Number.POSITIVE_INFINITY, initialDelayMs: 1000, maxDelayMs: 300_000 };

const GONE = ['message_not_found', 'channel_not_found', 'is_archived'];
const UNFIT = ['msg_blocks_too_long', 'msg_too_long', 'invalid_blocks'];
const isAny = (refusals: string[], error: unknown) => refusals.includes(refusalIn(error) ?? '');

/** Gives the function that stops it, once the message in hand is done. */
export function startSender({ store, settings, logger }: WorkServices, tenant: string, workspace: Workspace) {
  const queue = createQueue(store.scope(tenant));
  const { chat } = botOf(workspace);
  const { detectors } = tenantPolicyOf(settings, tenant);
  const stopping = new AbortController();
  const pause = (ms: number) => sleep(ms, undefined, { signal: stopping.signal }).catch(() => {});
  let nextPostAt = 0;

  async function post(message: Parameters<typeof chat.postMessage>[0]) {
    await pause(Math.max(nextPostAt - Date.now(), 0));
    return chat.postMessage(message).finally(() => {
      nextPostAt = Date.now() + BETWEEN_POSTS_MS;
    });
  }

  /** A message that somebody has deleted is posted again, if it still waits. */
  async function show(was: Posted, card: Card, parts: ShownPart[]): Promise<Posted> {
    const message = messageOf(card, parts, settings.console.origins[0]);
    const shown = digestOf(message);
    if (shown === was.shown) return was;
    if (was.channel && was.ts) {
      try {
        await chat.update({ channel: was.channel, ts: was.ts, text: message.text, blocks: message.blocks });
        return { ...was, shown };
      } catch (error) {
        if (!isAny(GONE, error)) throw error;
      }
    }
    if (card.pending === 0) return was;
    const { channel } = workspace;
    const { ts } = await post({ channel, ...message });
    return { ...was, channel, ts: must(ts, 'ts'), shown };
  }

  async function erase(claim: Claim): Promise<void> {
    const { channel, ts } = claim;
    try {
      if (channel && ts) await chat.delete({ channel, ts });
    } catch (error) {
      if (refusalIn(error) !== 'message_not_found') throw error;
    }
    await queue.forget(claim);
  }

  async function mend(claim: Claim): Promise<void> {
    const read = await store.journal
      .withSession({ tenant, id: claim.sessionId }, claim.seq, (session) => ({
        card: cardOf(session, claim.id, workspace.showPrivate),
        masker: workspace.showPrivate ? undefined : { detectors, dictionary: session.masks.dictionary },
        isFederal: session.identity.audience === 'federal',
      }))
      .catch(ifErased(() => undefined));
    if (!read) return erase(claim);

    const { card, masker, isFederal } = read;
    // A federal session's text goes only to cleared providers.
    const parts = isFederal ? [] : await shownParts(card, masker);
    const posted = await show(claim, card, parts).catch((error) => {
      if (isAny(UNFIT, error)) return show(claim, card, []);
      throw error;
    });
    await queue.save(claim, posted);
    const { channel, ts, announced } = posted;
    if (channel && ts && card.overdue && card.overdue !== announced) {
      await post({ channel, thread_ts: ts, reply_broadcast: true, ...announcementOf(card, workspace.escalateTo) });
      await queue.save(claim, { ...posted, announced: card.overdue });
    }
    await queue.finish(claim, isBatchId(claim.id) ? BATCH_REST_MS : 0);
  }

  /** Gives how long to wait before the next message. */
  async function mendNext(): Promise<number> {
    const claim = await queue.claim();
    if (!claim) return POLL_MS;
    try {
      await mend(claim);
      return 0;
    } catch (error) {
      const limitedMs = error instanceof WebAPIRateLimitedError ? error.retryAfter * 1000 : 0;
      if (!limitedMs)
        logger.warn({ tenant, item: claim.id, ...failureFields(error) }, 'Could not send a message to Slack');
      await queue.retry(claim, limitedMs || backoffMs(RETRY, claim.failures + 1));
      return limitedMs;
    }
  }

  async function run(): Promise<void> {
    while (!stopping.signal.aborted) {
      const waitMs = await mendNext().catch((error) => {
        logger.warn(failureFields(error), "Could not work the queue of Slack's messages");
        return POLL_MS;
      });
      await pause(waitMs);
    }
  }

  const running = run();
  return () => {
    stopping.abort();
    return running;
  };
}
