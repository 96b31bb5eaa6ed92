import { z } from 'zod';
import { tenantAudience } from '../../core/types/identity.ts';
import type { ToolContext } from '../../core/types/tool.ts';
import { privateKind } from '../../privacy/schema.ts';
import { timeout } from '../../values/duration.ts';
import { BridleError } from '../../values/errors.ts';
import { describeIssues } from '../../values/json.ts';
import type { ToolOptions } from '../options.ts';

type Awaitable<T> = T | Promise<T>;
type UrlOfTenant = (tenant: string) => Awaitable<string | undefined>;
type RoleOfSession = (session: Pick<ToolContext, 'tenant' | 'audience'>) => Awaitable<string | undefined>;

export const isPostgresUrl = (value: unknown): value is string =>
  typeof value === 'string' && /^postgres(ql)?:\/\//.test(value);

const tablePattern = z
  .string()
  .regex(/^([^.*]+\.)?([^.*]+|\*)$/, "expected 'table', 'schema.table', 'schema.*' or '*'");

const tables = z
  .union(
    [z.array(tablePattern), z.record(tablePattern, z.union([z.literal(true), z.array(z.string()).min(1)]))],
    "expected names such as 'orders' or 'sales.*', or { name: true | [columns] }",
  )
  .transform((given): [pattern: string, columns: true | string[]][] =>
    Array.isArray(given) ? given.map((pattern) => [pattern, true]) : Object.entries(given),
  );

/** These change the role or the subject, or run SQL that no parser has seen. */
const UNLISTABLE = /(^|\.)(set_config|\w+_to_xml\w*|dblink\w*|ts_stat|ts_rewrite)$/;

const functionName = z
  .string()
  .regex(/^([^.]+\.)?[^.]+$/, "expected 'name' or 'schema.name'")
  .refine((name) => !UNLISTABLE.test(name), 'would let a statement get round every other check');

/** `tool()` checks these. */
const passed = <Name extends keyof ToolOptions<never>>() => z.custom<ToolOptions<never>[Name]>().optional();

const rules = {
  audiences: passed<'audiences'>(),
  requires: passed<'requires'>(),
  policy: passed<'policy'>(),
  maxCallsPerTurn: passed<'maxCallsPerTurn'>(),
  retry: passed<'retry'>(),
};

const execute = z.strictObject({
  ...rules,
  tables: z.array(tablePattern).min(1).optional(),
  shadow: passed<'shadow'>(),
  review: passed<'review'>(),
  confirm: passed<'confirm'>(),
  autoApprove: passed<'autoApprove'>(),
});

const sqlOptions = z.strictObject({
  url: z
    .custom<string | UrlOfTenant | undefined>(
      (value) => isPostgresUrl(value) || typeof value === 'function',
      'expected a postgres:// URL, or a function of the tenant that returns one',
    )
    .transform((url) => url as string | UrlOfTenant),
  name: z
    .string()
    .regex(/^[a-z]\w{0,31}$/i, 'expected up to 32 letters, digits and _')
    .default('sql'),
  description: z.string().min(1).optional(),
  audiences: z.array(tenantAudience).optional(),
  tenants: z.union([z.array(z.string()).min(1), z.literal('rls')], "expected tenants' names, or 'rls'").optional(),
  role: z
    .custom<string | RoleOfSession>(
      (value) => (typeof value === 'string' && value !== '') || typeof value === 'function',
      'expected a name, or a function of { tenant, audience } that returns one',
    )
    .optional(),
  tables: tables.prefault(['*']),
  publicTables: z.array(tablePattern).default([]),
  private: z
    .record(z.string(), privateKind)
    .refine(
      (columns) => Object.keys(columns).every((key) => /^([^.]+\.){1,2}[^.]+$/.test(key)),
      "expected names such as 'table.column' or 'schema.table.column'",
    )
    .default({}),
  functions: z.array(functionName).default([]),
  timeout: timeout.refine((ms) => ms <= 3_600_000, 'may be at most one hour').prefault('15s'),
  maxRows: z.int().min(1).max(100_000).default(200),
  maxBytes: z.int().min(1000).max(8_000_000).default(64_000),
  maxConnections: z.int().min(1).max(1000).default(10),
  query: z.strictObject({ ...rules, lane: passed<'lane'>() }).prefault({}),
  write: z
    .strictObject({
      ...rules,
      shadow: passed<'shadow'>(),
      tables: z.array(tablePattern).min(1),
      maxRows: z.int().min(1).max(1000).default(20),
    })
    .optional(),
  execute: z
    .preprocess(
      (given: boolean | z.input<typeof execute> | undefined) => (given === true ? {} : given || undefined),
      execute.optional(),
    )
    .optional(),
});

export type SqlOptions = z.input<typeof sqlOptions>;
export type SqlSettings = z.output<typeof sqlOptions>;

export function parseSqlOptions(options: SqlOptions): SqlSettings {
  const { data, error } = sqlOptions.safeParse(options);
  if (error) throw new BridleError('invalid_config', `sqlTools: ${describeIssues(error.issues)}`);
  return data;
}

const termsOptions = sqlOptions.pick({ url: true, tenants: true, role: true, timeout: true }).extend({
  query: z.string().trim().min(1),
  maxTerms: z.int().min(1).max(1_000_000).default(1_000_000),
});

export type SqlTermsOptions = z.input<typeof termsOptions>;

export function parseTermsOptions(options: SqlTermsOptions) {
  const { data, error } = termsOptions.safeParse(options);
  if (error) throw new BridleError('invalid_config', `sqlTerms: ${describeIssues(error.issues)}`);
  const { query, maxTerms, ...connection } = data;
  return { query, maxTerms, settings: parseSqlOptions(connection) };
}
