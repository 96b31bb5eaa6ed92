import type { z } from 'zod';

/** Lets a required option be written as `process.env.NAME`. Only its type changes: an unset variable is still refused. */
export function fromEnvironment<Schema extends z.ZodType>(schema: Schema) {
  return schema as z.ZodType as z.ZodType<z.output<Schema>, z.input<Schema> | undefined>;
}
