import { ActivityFailure, ApplicationFailure, ChildWorkflowFailure, WorkflowFailedError } from '@temporalio/client';
import { ToolRefusal, TransportError } from '../../../core/types/tool.ts';
import { messageOf } from '../../../values/text.ts';

const isEnvelope = (error: unknown) =>
  error instanceof WorkflowFailedError || error instanceof ActivityFailure || error instanceof ChildWorkflowFailure;

/**
 * A failure that its author or its retry policy calls final is the tool's answer, and goes to the model. Any other end,
 * such as spent retries or a timeout, does not show what happened, so it is a fault and ends with a person.
 */
export function toolErrorOf(error: unknown, workflowId: string | undefined): Error {
  let cause = error;
  let isListedAsFinal = false;
  while (isEnvelope(cause) && cause.cause) {
    isListedAsFinal ||= cause.retryState === 'NON_RETRYABLE_FAILURE';
    cause = cause.cause;
  }
  if (cause instanceof ApplicationFailure && (cause.nonRetryable || isListedAsFinal))
    return new ToolRefusal(cause.message);
  const what = error instanceof WorkflowFailedError ? `The execution ${workflowId} failed` : 'Temporal did not answer';
  return new TransportError(`${what}: ${messageOf(cause)}`);
}
