// What the mail, HTTP and file tools share.
import { z } from 'zod';
import type { Tool } from '../core/types/tool.ts';
import type { Schema } from './schema.ts';
import { type ToolDefinition, tool } from './tool.ts';

/** None of these changes a tool's tier, its recipients, or whether it may run twice. */
const ADJUSTABLE = [
  'name',
  'description',
  'audiences',
  'stage',
  'requires',
  'bind',
  'policy',
  'precondition',
  'maxCallsPerTurn',
  'autoApprove',
  'autoApproveRepeats',
  'confirm',
  'review',
  'shadow',
  'timeout',
  'retry',
] as const;

export type Adjustments = Partial<
  Pick<ToolDefinition<z.ZodType<Record<string, unknown>>>, (typeof ADJUSTABLE)[number]>
>;

/** `tool()` checks the values. */
export const adjustments = z.strictObject(
  Object.fromEntries(ADJUSTABLE.map((name) => [name, z.unknown().optional()])),
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `${issue.keys.join(', ')} cannot be set. These can: ${ADJUSTABLE.join(', ')}`
        : undefined,
  },
) as z.ZodType<Adjustments, Adjustments>;

/** The options of one tool in a toolkit. `false` leaves the tool out. */
export const member = z
  .custom<Adjustments | false>()
  .transform((given) => (given === false ? null : given))
  .pipe(adjustments.nullable())
  .prefault({});

export function adjustedTool<Input extends Schema<object>, Result>(
  adjusted: Adjustments,
  definition: ToolDefinition<Input, Result>,
): Tool {
  const given = Object.fromEntries(Object.entries(adjusted).filter(([, value]) => value !== undefined));
  return tool({ audiences: ['operator', 'federal'], ...definition, ...given });
}

export function memberTool<Input extends Schema<object>, Result>(
  adjusted: Adjustments | null,
  definition: ToolDefinition<Input, Result>,
): Tool[] {
  return adjusted ? [adjustedTool(adjusted, definition)] : [];
}

/** Null if the bytes are not text in that encoding. `lenient` puts U+FFFD for what cannot be decoded instead. */
export function decodeText(bytes: Uint8Array, encoding: string, { lenient = false } = {}): string | null {
  try {
    const decoder = new TextDecoder(encoding, { fatal: !lenient });
    // Unless it is streaming, Node.js 20 decodes windows-1252 as Latin-1.
    const text = decoder.decode(bytes, { stream: true }) + decoder.decode();
    return text.includes('\0') ? null : text;
  } catch {
    return null;
  }
}
