// How a tool, which the config declares, reaches the connection to Temporal, which only a worker has.
import type { ActivityOptions, BaseWorkflowOptions, WorkflowDurationOptions } from '@temporalio/common';
import type { ToolContext } from '../../../core/types/tool.ts';

export type Target = { type: string; taskQueue: string; args: unknown[] } & (
  | { kind: 'activity'; options: ActivityOptions }
  | { kind: 'workflow'; options: Pick<BaseWorkflowOptions, 'retry'> & WorkflowDurationOptions }
);

/** Starts the call's execution, or rejoins it, and gives its result. */
export type Execute = (target: Target, context: ToolContext) => Promise<unknown>;

/** Registered, as a config may have loaded another copy of this module. */
export const EXECUTE = Symbol.for('bridle.temporal.execute');

export function execute(target: Target, context: ToolContext & { [EXECUTE]?: Execute }): Promise<unknown> {
  const run = context[EXECUTE];
  if (!run) throw new Error(`Only a worker of Bridle's can run the ${target.kind} ${target.type}`);
  return run(target, context);
}
