import { z } from 'zod';
import type { Lane } from '../core/loop.ts';
import { checkRule, type RuleKind } from '../core/rules/cel.ts';
import { declaresArgument } from '../core/rules/sequence.ts';
import { fileModality } from '../core/types/attachments.ts';
import { credentialName, sessionAudience, tenantAudience } from '../core/types/identity.ts';
import { retryOptions } from '../core/types/retry.ts';
import { isPrivileged, type Requirement, type Tool, type ToolHooks, type ToolSpec } from '../core/types/tool.ts';
import { privateKind } from '../privacy/schema.ts';
import { capOptions } from '../resources/cap-options.ts';
import { duration, timeout } from '../values/duration.ts';
import { BridleError } from '../values/errors.ts';
import { describeIssues } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';

const hook = <Name extends keyof ToolHooks<unknown>>() =>
  z.custom<Required<Tool>[Name]>((value) => typeof value === 'function', 'expected a function').optional();

export const celRule = (kind: RuleKind) =>
  z.string().superRefine((source, context) => {
    const message = checkRule(source, kind);
    if (message) context.addIssue({ code: 'custom', message });
  });

const bounds = (kind: RuleKind) =>
  z.array(z.strictObject({ rule: celRule(kind), reason: z.string().min(1) })).default([]);

const requirement = z
  .strictObject({
    tool: z.union([z.string(), z.array(z.string()).min(1)], 'expected a name, or a list of names of which one will do'),
    same: z
      .union([z.array(z.string()), z.record(z.string(), z.string())], 'expected argument names, or { ours: theirs }')
      .default([]),
    allowStale: z.boolean().optional(),
  })
  .transform(
    ({ tool, same, ...rest }): Requirement => ({
      ...rest,
      anyOf: [tool].flat(),
      same: Array.isArray(same) ? same.map((name) => [name, name]) : Object.entries(same),
    }),
  );

const review = z
  .strictObject({
    role: z.enum(['reviewer', 'admin']).default('reviewer'),
    expertise: z.array(z.string()).default([]),
    quorum: z.int().min(1).max(10).default(1),
    selfApproval: z.boolean().default(false),
    remindAfter: duration.optional(),
    escalateAfter: duration.optional(),
    expiresAfter: duration.optional(),
  })
  .refine(
    ({ remindAfter, escalateAfter, expiresAfter }) =>
      [remindAfter, escalateAfter, expiresAfter]
        .filter((ms) => ms !== undefined)
        .every((ms, index, all) => ms > (all[index - 1] ?? 0)),
    'remindAfter, escalateAfter and expiresAfter must each be longer than the one before',
  );

/** A field that is listed without a kind gets its own name as the kind of its placeholders. */
export const privateFields = z
  .union(
    [z.array(z.string().min(1)), z.record(z.string().min(1), z.string())],
    "expected field names, or { field: 'KIND' }",
  )
  .transform((fields) =>
    Array.isArray(fields)
      ? Object.fromEntries(
          fields.map((field) => [
            field,
            field
              .replace(/.*\.|[^A-Za-z]/g, '')
              .slice(0, 24)
              .padEnd(2, 'X'),
          ]),
        )
      : fields,
  )
  .pipe(z.record(z.string(), privateKind))
  .transform((kinds) => Object.entries(kinds).map(([field, kind]) => ({ field, kind })));

const PRIVILEGED_ONLY = [
  'autoApprove',
  'autoApproveRepeats',
  'confirm',
  'review',
  'dryRun',
  'snapshot',
  'undo',
] as const;

const toolOptions = z
  .strictObject({
    tier: z.enum(['read', 'write', 'egress', 'irreversible']),
    audiences: z.array(sessionAudience.exclude(['partner'])).default(tenantAudience.options),
    stage: z.enum(['retrieve', 'verify']).optional(),
    requires: z.array(requirement).default([]),
    bind: z
      .record(z.string(), z.string().regex(/^(actor|(subject|metadata)(\.\w+)+)$/, "expected a path like 'subject.id'"))
      .default({}),
    policy: bounds('policy'),
    resultPolicy: bounds('result'),
    recipients: z.array(z.string()).optional(),
    maxCallsPerTurn: z.int().min(1).optional(),
    budget: capOptions.prefault({}),
    price: z.number().nonnegative().default(0),
    private: privateFields.prefault([]),
    autoApprove: celRule('approval').optional(),
    autoApproveRepeats: z.boolean().optional(),
    confirm: z.boolean().optional(),
    review: review.optional(),
    shadow: z.boolean().default(false),
    generates: z.boolean().default(false),
    claims: z.string().optional(),
    modality: z
      .record(
        z.string(),
        z
          .union(
            [fileModality, z.array(fileModality).min(1)],
            "expected 'image', 'document' or 'audio', or a list of them",
          )
          .transform((kinds) => [kinds].flat()),
      )
      .optional(),
    credentials: z.array(credentialName).max(LIMITS.credentials).optional(),
    idempotent: z.boolean().default(false),
    lane: z.enum(['local', 'queued']).optional(),
    timeout: timeout.prefault('60s'),
    retry: retryOptions({ attempts: 3 }),
    facts: hook<'facts'>(),
    lessons: hook<'lessons'>(),
    precondition: hook<'precondition'>(),
    readBack: hook<'readBack'>(),
    isRefusal: hook<'isRefusal'>(),
    reconcile: hook<'reconcile'>(),
    dryRun: hook<'dryRun'>(),
    snapshot: hook<'snapshot'>(),
    undo: hook<'undo'>(),
  })
  .superRefine((options, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    const { tier } = options;
    if (tier === 'write' && !options.readBack) refuse('readBack', 'a write tool must say how to read its change back');
    if (tier !== 'read' && options.lane === 'local') refuse('lane', 'a tool with an effect is always queued');
    if (tier !== 'read' && options.stage) refuse('stage', 'only a read has a stage');
    if (tier !== 'read' && options.generates) refuse('generates', 'only a read can have its result refused');
    if (tier !== 'read' && options.resultPolicy.length > 0)
      refuse('resultPolicy', 'only a read can have its result refused');
    if (options.snapshot && !options.undo) refuse('snapshot', 'is only for undo, which is missing');
    for (const field of isPrivileged(tier) ? [] : PRIVILEGED_ONLY) {
      if (options[field] !== undefined) refuse(field, 'only egress and irreversible tools need approval');
    }
  });

/** The options that in-process tools and a server's tools share. */
export type ToolOptions<Args, Result = unknown> = Omit<z.input<typeof toolOptions>, keyof ToolHooks<Args>> &
  ToolHooks<Args, Result>;

export function invalidTool(name: unknown, problem: string): BridleError {
  return new BridleError('invalid_config', `Tool ${JSON.stringify(name)}: ${problem}`);
}

/** Throws an error that names the tool and the option if any option is wrong. */
export function parseToolOptions(name: string, options: unknown): z.output<typeof toolOptions> {
  const parsed = toolOptions.safeParse(options);
  if (!parsed.success) throw invalidTool(name, describeIssues(parsed.error.issues));
  return parsed.data;
}

/** The tool's own arguments that a CEL rule reads as `args.name`. */
function argumentsIn(rule: string): string[] {
  const code = rule.replace(/'[^']*'|"[^"]*"/g, '');
  return [...code.matchAll(/(?<![\w.])args\.(\w+)\b(?!\s*\()/g)].map(([, name = '']) => name);
}

/** Joins a tool's own description to its options. `readLane` is where it runs if it is a read that names no lane. */
export function describeTool(
  about: Pick<ToolSpec, 'name' | 'description' | 'inputSchema'>,
  options: z.output<typeof toolOptions>,
  readLane: Lane,
): Pick<Tool, 'spec' | 'credentials' | keyof ToolHooks<unknown>> {
  const { facts, lessons, precondition, readBack, isRefusal, reconcile, dryRun, snapshot, undo, ...settings } = options;
  const { timeout: timeoutMs, price: priceUsd, credentials, ...rules } = settings;
  const mentioned = {
    bind: Object.keys(rules.bind),
    requires: rules.requires.flatMap(({ same }) => same.map(([own]) => own)),
    recipients: rules.recipients ?? [],
    modality: Object.keys(rules.modality ?? {}),
    claims: rules.claims === undefined ? [] : [rules.claims],
    autoApprove: argumentsIn(rules.autoApprove ?? ''),
    policy: rules.policy.flatMap(({ rule }) => argumentsIn(rule)),
  };
  for (const [option, names] of Object.entries(mentioned)) {
    const unknown = names.find((argument) => !declaresArgument(about.inputSchema, argument));
    if (unknown) throw invalidTool(about.name, `${option} names "${unknown}", which is not one of its arguments`);
  }
  const {
    remindAfter,
    escalateAfter,
    expiresAfter: expiresAfterMs = null,
    ...reviewPolicy
  } = rules.review ?? review.parse({});
  const spec: ToolSpec = {
    ...about,
    ...rules,
    stage: rules.stage ?? 'retrieve',
    recipients: rules.recipients ?? null,
    maxCallsPerTurn: rules.maxCallsPerTurn ?? null,
    budget: Object.fromEntries(Object.entries(rules.budget).filter(([, cap]) => cap !== null)),
    priceUsd,
    autoApprove: rules.autoApprove ?? null,
    autoApproveRepeats: rules.autoApproveRepeats ?? false,
    confirm: rules.confirm ?? false,
    review: reviewPolicy,
    expiresAfterMs,
    ...(remindAfter && { remindAfterMs: remindAfter }),
    ...(escalateAfter && { escalateAfterMs: escalateAfter }),
    claims: rules.claims ?? null,
    statesFacts: facts !== undefined,
    canUndo: undo !== undefined,
    timeoutMs,
    lane: rules.tier === 'read' ? (rules.lane ?? readLane) : 'queued',
  };
  return { spec, credentials, facts, lessons, precondition, readBack, isRefusal, reconcile, dryRun, snapshot, undo };
}
