import { createHmac } from 'node:crypto';
import { must } from '../../../core/session/state.ts';
import type { TenantScope } from '../../../store/database.ts';
import { readEvents } from '../../../store/event-log.ts';
import { getReviewItem } from '../../../store/listings.ts';
import type { Webhook } from './options.ts';
import type { Claim } from './store.ts';

export interface Failure {
  /** A code, never the endpoint's own words. */
  error: string;
  retryAfterMs?: number;
  isFinal?: boolean;
}

/** Read from the log for each attempt, so that what has been erased is not sent. */
export async function payloadOf(
  scope: TenantScope,
  { tenant, sessionId, seq }: Claim,
  { includeProposal }: Webhook,
): Promise<string> {
  const [stored] = await readEvents(scope, sessionId, seq - 1, 1);
  const { type, at, data } = must(stored, `event ${seq}`).event;
  const item = 'proposalId' in data ? await getReviewItem(scope, 'proposal', data.proposalId) : undefined;
  const proposal = includeProposal ? item : undefined;
  return JSON.stringify({
    type,
    timestamp: at,
    data: { tenant, sessionId, seq, ...data, batchId: item?.batchId, proposal, request: undefined },
  });
}

/** One attempt, signed by the Standard Webhooks scheme. Null if the endpoint accepted it. */
export async function post(webhook: Webhook, id: string, body: string, signal: AbortSignal): Promise<Failure | null> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const sign = (key: Buffer) => `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': webhook.keys.map(sign).join(' '),
  };
  try {
    const response = await fetch(webhook.url, { method: 'POST', headers, body, redirect: 'manual', signal });
    await response.body?.cancel().catch(() => {});
    if (response.ok) return null;
    const retryAfterMs = Number(response.headers.get('retry-after')) * 1000 || 0;
    return { error: `http_${response.status}`, retryAfterMs, isFinal: response.status === 410 };
  } catch (error) {
    if (signal.aborted) return { error: 'timeout' };
    return { error: (error as { cause?: { code?: string } }).cause?.code ?? 'connection_failed' };
  }
}
