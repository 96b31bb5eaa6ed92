import type { Client } from '@temporalio/client';
import type { temporal } from '@temporalio/proto';
import { until } from './waiting.ts';

export type History = temporal.api.history.v1.IHistory;

/** The history of each run of a session's workflow, oldest first, once the workflow has completed. */
export async function historiesOf(client: Client, id: string): Promise<History[]> {
  await until(async () => (await client.workflow.getHandle(id).describe()).status.name === 'COMPLETED');
  const histories: History[] = [];
  let runId: string | undefined;
  do {
    const history = await client.workflow.getHandle(id, runId).fetchHistory();
    histories.unshift(history);
    runId = history.events?.[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId || undefined;
  } while (runId);
  return histories;
}

/** Every string and every payload, decoded. */
export function textIn(value: unknown): string {
  if (typeof value === 'string') return value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return typeof value === 'object' && value !== null ? Object.values(value).map(textIn).join('\n') : '';
}

/** The summary of each regular activity, or of each local one. */
export function summariesIn(histories: History[], lane: 'queued' | 'local'): string[] {
  return histories
    .flatMap(({ events }) => events ?? [])
    .filter((event) =>
      lane === 'queued'
        ? event.activityTaskScheduledEventAttributes
        : event.markerRecordedEventAttributes?.markerName === 'core_local_activity',
    )
    .map(({ userMetadata }) => JSON.parse(textIn(userMetadata?.summary?.data) || 'null'));
}
