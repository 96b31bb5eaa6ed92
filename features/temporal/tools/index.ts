// An existing activity or workflow as a tool. A config imports this, so it loads nothing of Temporal's.
import { z } from 'zod';
import type { Tool, ToolContext } from '../../../core/types/tool.ts';
import { invalidTool } from '../../../tools/options.ts';
import type { OutputOf, Schema } from '../../../tools/schema.ts';
import { type ToolDefinition, tool } from '../../../tools/tool.ts';
import { describeIssues, type JsonObject } from '../../../values/json.ts';
import { execute } from './execution.ts';
import { activityPolicy, workflowPolicy } from './policies.ts';

type Definition<Input extends Schema<object>, Result, Policy extends z.ZodType> = Omit<
  ToolDefinition<Input, Result>,
  'run' | 'lane' | 'reconcile' | 'credentials'
> & {
  taskQueue: string;
  /** The name that its worker knows it by. Default: the tool's. */
  type?: string;
  /** Its arguments. Default: the tool's, as one object. */
  args?(args: OutputOf<Input, JsonObject>, context: ToolContext): unknown[];
  /** Its timeouts and its retry policy, as Temporal names them. */
  options?: z.input<Policy>;
};

export type ActivityToolDefinition<Input extends Schema<object>, Result = unknown> = Definition<
  Input,
  Result,
  typeof activityPolicy
>;
export type WorkflowToolDefinition<Input extends Schema<object>, Result = unknown> = Definition<
  Input,
  Result,
  typeof workflowPolicy
>;

const notAnOption = (reason: string) => z.undefined({ error: reason }).optional();

const common = z.object({
  taskQueue: z.string().min(1),
  type: z.string().min(1).optional(),
  args: z.custom((value) => typeof value === 'function', 'expected a function').optional(),
  run: notAnOption('the worker on its task queue runs it'),
  credentials: notAnOption("they would stand in Temporal's history"),
  lane: notAnOption('it is always queued'),
  reconcile: notAnOption('an attempt that was cut short is rejoined'),
});

/** Without a retry policy it gets three attempts, or one if it is an effect and not `idempotent`. */
export function activityTool<Input extends Schema<object>, Result = unknown>(
  definition: ActivityToolDefinition<Input, Result>,
): Tool {
  const given = policyOf(definition, activityPolicy);
  const maximumAttempts = definition.tier === 'read' || definition.idempotent ? 3 : 1;
  const options = {
    ...given,
    startToCloseTimeout: given.startToCloseTimeout ?? given.scheduleToCloseTimeout ?? '1m',
    retry: given.retry ?? { maximumAttempts },
  };
  return toolOn(definition, { kind: 'activity', options });
}

export function workflowTool<Input extends Schema<object>, Result = unknown>(
  definition: WorkflowToolDefinition<Input, Result>,
): Tool {
  return toolOn(definition, { kind: 'workflow', options: policyOf(definition, workflowPolicy) });
}

function policyOf<Policy extends z.ZodType>(definition: { name: string; options?: unknown }, policy: Policy) {
  const { error } = common.extend({ options: policy.optional() }).safeParse(definition);
  if (error) throw invalidTool(definition.name, describeIssues(error.issues));
  return policy.parse(definition.options ?? {});
}

type Kind =
  | { kind: 'activity'; options: z.output<typeof activityPolicy> }
  | { kind: 'workflow'; options: z.output<typeof workflowPolicy> };

function toolOn<Input extends Schema<object>, Result>(
  { taskQueue, type, args: argsOf, options: _, ...definition }: Definition<Input, Result, z.ZodType>,
  kind: Kind,
): Tool {
  // To the rules the tool is idempotent, and they would take that for its undo too.
  if (definition.undo && !definition.idempotent)
    throw invalidTool(definition.name, 'undo: it may run twice, so set idempotent to say that this is safe');
  return tool<Input, Result>({
    ...definition,
    // An attempt only waits. The execution's own timeouts and retries are the ones that count.
    timeout: definition.timeout ?? '1d',
    retry: definition.retry ?? { attempts: 5, initialDelay: '100ms' },
    // A further attempt rejoins the execution, and so repeats nothing.
    idempotent: true,
    lane: 'queued',
    run(args, context) {
      const target = { ...kind, taskQueue, type: type ?? definition.name, args: argsOf?.(args, context) ?? [args] };
      return execute(target, context) as Promise<Result>;
    },
  });
}
