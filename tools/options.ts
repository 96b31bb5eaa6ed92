import { z } from 'zod';
import { checkRule } from '../core/cel.ts';
import { timeout } from '../core/duration.ts';
import { BridleError } from '../core/errors.ts';
import { describeIssues } from '../core/json.ts';
import type { Lane } from '../core/loop.ts';
import { retryOptions } from '../core/retry.ts';
import { declaresArgument } from '../core/rules/sequence.ts';
import { isPrivileged, type Tool, type ToolHooks, type ToolSpec } from '../core/tool.ts';

const hook = <Name extends keyof ToolHooks<unknown>>() =>
  z.custom<Required<Tool>[Name]>((value) => typeof value === 'function', 'expected a function').optional();

const requirement = z.strictObject({ tool: z.string(), same: z.array(z.string()).default([]) });

const toolOptions = z
  .strictObject({
    tier: z.enum(['read', 'write', 'egress', 'irreversible']),
    requires: z.array(requirement).default([]),
    bind: z
      .record(z.string(), z.string().regex(/^(actor|(subject|metadata)(\.\w+)+)$/, "expected a path like 'subject.id'"))
      .default({}),
    autoApprove: z.string().optional(),
    idempotent: z.boolean().default(false),
    lane: z.enum(['local', 'queued']).optional(),
    timeout: timeout.prefault('60s'),
    retry: retryOptions({ attempts: 3 }),
    precondition: hook<'precondition'>(),
    readBack: hook<'readBack'>(),
    reconcile: hook<'reconcile'>(),
  })
  .superRefine(({ tier, autoApprove, lane, readBack }, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    if (tier === 'write' && !readBack) refuse('readBack', 'a write tool must say how to read its change back');
    if (tier !== 'read' && lane === 'local') refuse('lane', 'a tool with an effect is always queued');
    if (autoApprove === undefined) return;
    const problem = isPrivileged(tier) ? checkRule(autoApprove) : 'only egress and irreversible tools need approval';
    if (problem) refuse('autoApprove', problem);
  });

/** The options that in-process tools and a server's tools share. */
export type ToolOptions<Args> = Omit<z.input<typeof toolOptions>, keyof ToolHooks<Args>> & ToolHooks<Args>;

export function invalidTool(name: unknown, problem: string): BridleError {
  return new BridleError('invalid_config', `Tool ${JSON.stringify(name)}: ${problem}`);
}

/** Throws an error that names the tool and the option if any option is wrong. */
export function parseToolOptions(name: string, options: unknown): z.output<typeof toolOptions> {
  const parsed = toolOptions.safeParse(options);
  if (!parsed.success) throw invalidTool(name, describeIssues(parsed.error.issues));
  return parsed.data;
}

/** Joins a tool's own description to its options. `readLane` is where it runs if it is a read that names no lane. */
export function describeTool(
  about: Pick<ToolSpec, 'name' | 'description' | 'inputSchema'>,
  options: z.output<typeof toolOptions>,
  readLane: Lane,
): Pick<Tool, 'spec' | keyof ToolHooks<unknown>> {
  const { precondition, readBack, reconcile, timeout: timeoutMs, autoApprove = null, lane, ...rules } = options;
  const mentioned = [...Object.keys(rules.bind), ...rules.requires.flatMap(({ same }) => same)];
  const unknown = mentioned.find((argument) => !declaresArgument(about.inputSchema, argument));
  if (unknown) throw invalidTool(about.name, `bind or requires names "${unknown}", which is not one of its arguments`);
  return {
    spec: { ...about, ...rules, autoApprove, timeoutMs, lane: rules.tier === 'read' ? (lane ?? readLane) : 'queued' },
    precondition,
    readBack,
    reconcile,
  };
}
