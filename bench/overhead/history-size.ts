import type { Client } from '@temporalio/client';

/** The size of a workflow's history as the server counts it, over all the runs that continue-as-new has chained. */
export async function historyBytes(client: Client, workflowId: string, runId?: string): Promise<number> {
  const run = await client.workflow.getHandle(workflowId, runId).describe();
  const { history } = await client.workflowService.getWorkflowExecutionHistory({
    namespace: client.options.namespace,
    execution: { workflowId, runId: run.runId },
    maximumPageSize: 1,
  });
  const previousRunId = history?.events?.[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId;
  return (run.historySize ?? Number.NaN) + (previousRunId ? await historyBytes(client, workflowId, previousRunId) : 0);
}
