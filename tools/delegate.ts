import { z } from 'zod';
import { tenantAudience } from '../core/types/identity.ts';
import type { Tool } from '../core/types/tool.ts';
import type { JsonObject } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { parseOptions } from '../values/options.ts';
import type { Schema } from './schema.ts';
import { anySchema } from './schema.ts';
import type { Adjustments } from './toolkit.ts';
import { adjustedTool, adjustments } from './toolkit.ts';

// Tools by which an agent has another work for it, or take its place.

const delegateOptions = z.strictObject({
  maxDepth: z.int().min(1).max(5).default(2),
  fanOut: z.int().min(1).max(16).default(4),
  share: z.number().gt(0).lt(1).default(0.5),
  tool: adjustments.prefault({}),
});

const task = z.string().min(1).max(LIMITS.messageChars).describe('All that it needs to know');

function onlyInSession(): never {
  throw new Error('Only a session can turn to another agent');
}

export type DelegateOptions = z.input<typeof delegateOptions>;

/** `delegate`, which hands a task to a child session of the same agent, and returns its verified reply. */
export function delegateTool(options: DelegateOptions = {}): Tool {
  const { tool, ...children } = parseOptions('delegateTool', delegateOptions, options);
  const delegate = adjustedTool(tool, {
    name: 'delegate',
    description:
      'Hand a task to a copy of yourself, and get its reply. It sees nothing of this conversation, and spends from ' +
      `your budget. Up to ${children.fanOut} calls made together run together.`,
    tier: 'read',
    maxCallsPerTurn: 4 * children.fanOut,
    input: z.strictObject({
      task,
      tools: z
        .array(z.string())
        .optional()
        .describe('Those of your tools that it may use. Default: all that it can have'),
    }),
    run: onlyInSession,
  });
  return { ...delegate, children };
}

const description = z.string().min(1);
const agentOptions = delegateOptions.extend({
  description,
  input: z.custom<Schema<object>>().optional(),
  output: anySchema.optional(),
});

export type AgentToolOptions = z.input<typeof agentOptions>;

/** `ask_AGENT`, which has a named agent do a task in a child session, with its own tools, and returns its verified reply. */
export function agentTool(agent: string, options: AgentToolOptions): Tool {
  const { tool: adjusted, description, input, output, ...children } = parseOptions('agentTool', agentOptions, options);
  const made = adjustedTool(adjusted, {
    name: `ask_${agent}`,
    description: `${description}\nIt sees nothing of this conversation.`,
    tier: 'read',
    audiences: tenantAudience.options,
    maxCallsPerTurn: 4 * children.fanOut,
    input: input ?? z.strictObject({ task }),
    run: onlyInSession,
  });
  const taskOf = input && ((args: JsonObject) => `${description}\nDo that for this input: ${JSON.stringify(args)}`);
  return {
    ...made,
    spec: { ...made.spec, delegates: true },
    children: { ...children, agent, taskOf, outputSchema: output?.jsonSchema },
  };
}

const handoffOptions = z.strictObject({
  /** When to hand off. */
  description,
  name: z.string().optional(),
  audiences: z.custom<Adjustments['audiences']>().optional(),
  requires: z.custom<Adjustments['requires']>().optional(),
  policy: z.custom<Adjustments['policy']>().optional(),
});

export type HandoffOptions = z.input<typeof handoffOptions>;

/** `transfer_to_AGENT`, which gives the rest of the conversation to a named agent, in the same session. */
export function handoffTool(agent: string, options: HandoffOptions): Tool {
  const made = adjustedTool(parseOptions('handoffTool', handoffOptions, options), {
    name: `transfer_to_${agent}`,
    description: '',
    tier: 'read',
    audiences: tenantAudience.options,
    input: z.object({}),
    run: onlyInSession,
  });
  return { ...made, spec: { ...made.spec, stage: null, handsTo: agent } };
}

/** The named agent that a tool turns to, if it does. */
export const agentOf = ({ spec, children }: Tool): string | undefined => spec.handsTo ?? children?.agent;
