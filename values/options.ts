import type { z } from 'zod';
import { BridleError } from './errors.ts';
import { describeIssues } from './json.ts';

/** Checks what a config gives to one of the package's functions, which `name` names. */
export function parseOptions<Schema extends z.ZodType>(name: string, schema: Schema, given: unknown) {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  throw new BridleError('invalid_config', `${name}: ${describeIssues(parsed.error.issues)}`);
}
