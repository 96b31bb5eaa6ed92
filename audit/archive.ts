// Temporal forgets a run once its retention has passed, so each closed run's history is copied to the database.
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/proto-utils';
import type { SessionRef } from '../core/types/identity.ts';
import type { WorkflowRun } from '../resources/bundle.ts';
import type { Store } from '../store/index.ts';
import { BridleError } from '../values/errors.ts';
import { readRun } from './history.ts';

const PAGE = 200;
const AT_ONCE = 8;
const DEADLINE_MS = 30_000;

/** Undefined if Temporal no longer has it. Without `runId`, the latest run. */
async function fetchRun(temporal: Client, id: string, runId?: string): Promise<WorkflowRun | undefined> {
  try {
    return await temporal.withDeadline(Date.now() + DEADLINE_MS, async () => {
      const found = runId ?? (await temporal.workflow.getHandle(id).describe()).runId;
      const history = await temporal.workflow.getHandle(id, found).fetchHistory();
      return { runId: found, history: JSON.parse(historyToJSON(history)) };
    });
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw new BridleError('unavailable', "Temporal does not answer, and it has the session's history");
  }
}

/** Every run of a session that the archive or Temporal still has, oldest first. */
export async function runsOf(store: Store, temporal: Client, session: SessionRef): Promise<WorkflowRun[]> {
  const runs = new Map((await store.archive.read(session)).map((run) => [run.runId, { run, ...readRun(run) }]));
  const add = async (runId?: string) => {
    const run = await fetchRun(temporal, session.id, runId);
    if (run) runs.set(run.runId, { run, ...readRun(run) });
  };
  if (![...runs.values()].some(({ completed }) => completed)) {
    await add();
    // A run that takes over from a terminated one does not name it, so runs are listed. That also lets them be fetched
    // in parallel.
    const query = `WorkflowId = '${session.id}' AND ExecutionStatus IN ('Terminated', 'ContinuedAsNew')`;
    const earlier: string[] = [];
    for await (const { runId } of temporal.workflow.list({ query })) if (!runs.has(runId)) earlier.push(runId);
    while (earlier.length > 0) await Promise.all(earlier.splice(0, AT_ONCE).map(add));
  }
  for (const { previousRunId } of runs.values())
    if (previousRunId && !runs.has(previousRunId)) await add(previousRunId);
  return [...runs.values()].sort((a, b) => a.startedAt - b.startedAt).map(({ run }) => run);
}

interface Wanted {
  taskQueues: string[];
  closedAfter?: string;
  tenant?: string;
  signal: AbortSignal;
}

/**
 * Archives the closed runs that are not archived yet, and returns their number. It lists them from Temporal, so
 * sessions need do nothing, and the earlier runs of a session that stays open for months are kept too.
 */
export async function archiveHistories(store: Store, temporal: Client, wanted: Wanted): Promise<number> {
  const { taskQueues, closedAfter = new Date(0).toISOString(), tenant, signal } = wanted;
  const queues = taskQueues.map((name) => `'${name}'`).join(', ');
  const query = `WorkflowType = 'session' AND TaskQueue IN (${queues}) AND CloseTime > '${closedAfter}'`;
  const listed: { id: string; runId: string }[] = [];
  let archived = 0;

  async function archiveListed(): Promise<void> {
    const missing = await store.archive.missing(listed.splice(0), tenant);
    while (missing.length > 0) {
      signal.throwIfAborted();
      const saving = missing.splice(0, AT_ONCE).map(async ({ runId, ...session }) => {
        const run = await fetchRun(temporal, session.id, runId);
        if (run && (await store.archive.save(session, run, readRun(run).to))) archived += 1;
      });
      await Promise.all(saving);
    }
  }

  for await (const { workflowId: id, runId } of temporal.workflow.list({ query })) {
    if (listed.push({ id, runId }) === PAGE) await archiveListed();
  }
  await archiveListed();
  return archived;
}
