import { z } from 'zod';
import type { Tool } from '../core/types/tool.ts';
import { LIMITS } from '../values/limits.ts';
import { parseOptions } from '../values/options.ts';
import { adjustedTool, adjustments } from './toolkit.ts';

const delegateOptions = z.strictObject({
  maxDepth: z.int().min(1).max(5).default(2),
  fanOut: z.int().min(1).max(16).default(4),
  share: z.number().gt(0).lt(1).default(0.5),
  tool: adjustments.prefault({}),
});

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
      task: z.string().min(1).max(LIMITS.messageChars).describe('All that it needs to know'),
      tools: z
        .array(z.string())
        .optional()
        .describe('Those of your tools that it may use. Default: all that it can have'),
    }),
    run() {
      throw new Error('Only a session can delegate');
    },
  });
  return { ...delegate, children };
}
