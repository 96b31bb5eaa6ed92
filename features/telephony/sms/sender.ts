import type { Services } from '../../../activities/step.ts';
import { errorFields } from '../../../core/logger.ts';
import { ifErased } from '../../../store/journal.ts';
import type { PhoneLine } from '../phone-lines.ts';
import type { Outgoing } from '../store.ts';
import { createSmsOutbox } from '../store.ts';
import { HOLD_MS, sendText } from './outbox.ts';

const POLL_MS = 250;
const AT_ONCE = 16;

/** Sends the texts that are due. Any number of processes may do so at once. Gives what stops it. */
export function startSmsSender(services: Services, lines: Map<string, PhoneLine>): () => Promise<unknown> {
  const smsOutbox = createSmsOutbox(services.store.database);
  const warn = (error: unknown) => services.logger.warn(errorFields(error), 'Could not work the queue of texts');
  const sending = new Set<Promise<unknown>>();
  let claiming: Promise<unknown> | undefined;

  async function send(outgoing: Outgoing): Promise<void> {
    const retryInMs = await sendText(services, lines, outgoing).catch(ifErased(() => null));
    await (retryInMs === null ? smsOutbox.remove(outgoing) : smsOutbox.postpone(outgoing, retryInMs));
  }

  async function claimDue(): Promise<void> {
    for (const outgoing of await smsOutbox.claim(AT_ONCE - sending.size, HOLD_MS)) {
      const attempt: Promise<unknown> = send(outgoing)
        .catch(warn)
        .then(() => sending.delete(attempt));
      sending.add(attempt);
    }
  }

  const poll = setInterval(() => {
    claiming ??= claimDue()
      .catch(warn)
      .then(() => {
        claiming = undefined;
      });
  }, POLL_MS);
  // A request that was cut short would leave its outcome unknown, so those under way are waited for.
  return async () => {
    clearInterval(poll);
    await claiming;
    return Promise.all(sending);
  };
}
