import { join } from 'node:path';
import { NativeConnection, Worker } from '@temporalio/worker';
import { activities } from './orders.ts';
import { TASK_QUEUE } from './shared.ts';

/** Serves the app's task queue until `use` ends. */
export async function withWorker<Result>(address: string, use: () => Promise<Result>): Promise<Result> {
  const connection = await NativeConnection.connect({ address });
  const workflowsPath = join(import.meta.dirname, 'workflows.ts');
  const worker = await Worker.create({ connection, taskQueue: TASK_QUEUE, workflowsPath, activities });
  return worker.runUntil(use).finally(() => connection.close());
}
