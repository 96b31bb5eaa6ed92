import { expect, test } from 'vitest';
import { compareHistory, readRun } from '../../audit/history.ts';

const payload = (value: unknown) => ({ payloads: [{ data: Buffer.from(JSON.stringify(value)).toString('base64') }] });
const planAt = (seq: number) => ({ plan: { seq, commands: [] } });
const readLog = (seq: number) => ({
  markerRecordedEventAttributes: {
    markerName: 'core_local_activity',
    details: { data: payload({ activity_type: 'inbox' }), result: payload(planAt(seq)) },
  },
});

/** The log has a step that no plan in the history lists. The workflow read the log at 2, 6 and 10. */
function compare(cause: number, between: object) {
  const started = { workflowExecutionStartedEventAttributes: { input: payload(planAt(1)) } };
  const events = [started, readLog(2), between, readLog(6), readLog(10)].map((event, index) => ({
    eventId: String(index + 1),
    eventTime: '2026-01-01T00:00:00Z',
    ...event,
  }));
  const log = Array.from({ length: 10 }, (_, index) => ({
    seq: index + 1,
    hash: String(index),
    source: index === cause ? `tool-${cause}` : 'api',
    codes: {},
  }));
  const { flaw, unseen } = compareHistory(log, [readRun({ history: { events } })]);
  return flaw ? 'flaw' : unseen;
}

test('a step is excused from history only where a workflow task that had started was lost', () => {
  const failed = { workflowTaskFailedEventAttributes: {} };
  const timedOut = (startedEventId?: string) => ({ workflowTaskTimedOutEventAttributes: { startedEventId } });
  expect([compare(4, failed), compare(4, timedOut('2'))]).toEqual([1, 1]);
  expect([compare(4, {}), compare(4, timedOut()), compare(1, failed), compare(8, failed)]).toEqual(
    Array(4).fill('flaw'),
  );
});
