// A second worker, which stands for a team's own.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Context } from '@temporalio/activity';
import { Client, type WorkflowOptions } from '@temporalio/client';
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Worker } from '@temporalio/worker';
import { afterAll, inject } from 'vitest';

export interface Job {
  args: { id: string };
  /** The workflow that each attempt ran for. */
  runs: string[];
}

/** Call it at the top level. Its activity `work` does whatever the `job` with that id does. */
export async function useTeam(taskQueue: string, activities: object = {}) {
  const jobs = new Map<string, Job & { run(attempt: number): unknown }>();
  async function work({ id }: Job['args']) {
    const { runs, run } = jobs.get(id);
    return run(runs.push(Context.current().info.workflowExecution.workflowId));
  }
  const workflowsPath = join(import.meta.dirname, 'team-workflows.ts');
  const workflowBundle = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') });
  const connection = await NativeConnection.connect({ address: inject('temporalAddress') });
  const worker = await Worker.create({
    connection,
    taskQueue,
    workflowBundle,
    activities: { work, ...activities },
    maxHeartbeatThrottleInterval: 100,
  });
  const running = worker.run();
  afterAll(async () => {
    worker.shutdown();
    await running;
    await connection.close();
  });
  const client = new Client({ connection });
  return {
    client,
    workflowBundle,
    start: (type: string, args: unknown[], options: Partial<WorkflowOptions> = {}) =>
      client.workflow.start(type, { workflowId: randomUUID(), taskQueue, args, ...options }),
    job(run: (attempt: number) => unknown): Job {
      const job = { args: { id: `job${jobs.size}` }, runs: [], run };
      jobs.set(job.args.id, job);
      return job;
    },
  };
}
