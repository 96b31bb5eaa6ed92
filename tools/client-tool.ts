// A tool that the user's own client runs, such as a browser.

import { z } from 'zod';
import type { Tool } from '../core/types/tool.ts';
import type { Duration } from '../values/duration.ts';
import { duration } from '../values/duration.ts';
import { describeIssues } from '../values/json.ts';
import { invalidTool } from './options.ts';
import type { Schema } from './schema.ts';
import { anySchema } from './schema.ts';
import type { ToolDefinition } from './tool.ts';
import { tool } from './tool.ts';

/** These need the tool to run here. */
const NOT_IN_A_CLIENT = [
  'run',
  'credentials',
  'facts',
  'lessons',
  'precondition',
  'readBack',
  'isRefusal',
  'reconcile',
  'snapshot',
  'undo',
  'generates',
  'idempotent',
  'timeout',
  'retry',
] as const;

export type ClientToolDefinition<Input extends Schema<object>> = Omit<
  ToolDefinition<Input>,
  (typeof NOT_IN_A_CLIENT)[number]
> & {
  /** What the client's result must fit. */
  output: Schema;
  /** How long the turn waits for the result. Default: the session's idle timeout. */
  wait?: Duration;
};

/** A call passes the gate, and any approval, and then waits for the client's result, which counts as the user's word. */
export function clientTool<Input extends Schema<object>>({
  output,
  wait,
  ...definition
}: ClientToolDefinition<Input>): Tool {
  const { name, tier } = definition;
  const misplaced = NOT_IN_A_CLIENT.find((option) => option in definition);
  if (misplaced) throw invalidTool(name, `${misplaced}: it has no use in a tool that the client runs`);
  const { data: policy, error } = z
    .object({ output: anySchema, wait: duration.optional() })
    .safeParse({ output, wait });
  if (error) throw invalidTool(name, describeIssues(error.issues));
  const elsewhere = () => {
    throw new Error('Only the client runs this tool');
  };
  const made = tool({
    ...definition,
    run: elsewhere,
    ...(tier === 'write' && { readBack: elsewhere }),
  } as ToolDefinition<Input>);
  return {
    ...made,
    spec: { ...made.spec, inClient: true },
    client: { waitMs: policy.wait, parse: policy.output.parse },
  };
}
