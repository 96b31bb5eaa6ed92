// `bridle-harness/workflow`. It runs in the caller's own workflow sandbox.
import {
  ApplicationFailure,
  ChildWorkflowFailure,
  type ChildWorkflowOptions,
  executeChild,
  workflowInfo,
} from '@temporalio/workflow';
import { type AgentResult, FAILURE_TYPE, type FailureDetail, TURN_WORKFLOW, type TurnRequest } from './contract.ts';

export type { AgentResult };

export interface RunAgentOptions
  extends Omit<TurnRequest, 'input' | 'key'>,
    Pick<ChildWorkflowOptions, 'parentClosePolicy'> {
  /** One of the `taskQueues` of Bridle's config. */
  taskQueue: string;
  /**
   * Names this call within the workflow execution, all of its runs included. A call with the same key gets the same
   * turn, so a retry or a reset repeats nothing, and a loop needs a key for each round.
   */
  key: string;
}

/** The turn ended without a reply or was cut short, or Bridle refused to start it. Unless it is caught, it fails the workflow for good. */
export class AgentFailure extends ApplicationFailure {
  readonly code: FailureDetail['code'];
  readonly sessionId: string | undefined;
  readonly turnId: string | undefined;
  readonly reply: FailureDetail['reply'];

  constructor(message: string, detail: FailureDetail) {
    super(message, FAILURE_TYPE, true, [detail]);
    this.code = detail.code;
    this.sessionId = detail.sessionId;
    this.turnId = detail.turnId;
    this.reply = detail.reply;
  }
}

/** Runs one turn as a child workflow, and waits for its reply for as long as that takes. Cancelling it stops the turn. */
export async function runAgent<Output = unknown>(
  input: string,
  { taskQueue, key, parentClosePolicy = 'REQUEST_CANCEL', ...session }: RunAgentOptions,
): Promise<AgentResult<Output>> {
  // Without a queue, the child would start on the caller's own, and wait there for ever.
  if (!taskQueue || !key) throw new AgentFailure('runAgent needs a taskQueue and a key', { code: 'invalid_request' });
  // Unlike the run's own id, the first run's is the same after a retry or a reset.
  const request: TurnRequest = { ...session, input, key: `${workflowInfo().firstExecutionRunId}/${key}` };
  try {
    // Each child has an id of its own, as that of a run which was reset may still be waiting for the same turn.
    return await executeChild(TURN_WORKFLOW, { taskQueue, parentClosePolicy, args: [request], staticSummary: key });
  } catch (error) {
    const cause = error instanceof ChildWorkflowFailure ? error.cause : undefined;
    if (!(cause instanceof ApplicationFailure) || cause.type !== FAILURE_TYPE) throw error;
    throw new AgentFailure(cause.message, cause.details?.[0] as FailureDetail);
  }
}
