import { z } from 'zod';
import { json } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { statementForm } from './procedures.ts';

const text = z.string().min(1).max(LIMITS.lessonChars);
const name = z.string().min(1).max(LIMITS.lessonTagChars);
const tags = z.array(name).max(LIMITS.tagsPerLesson).optional();

/**
 * What a tool's call teaches about the system behind it. Every session of the agent may be shown it, so it must hold no
 * literal, row or private value. A schema replaces the last one with its `key`, and a null `text` says that the thing
 * is gone. Its `outline` is a shorter form, shown when it is not among the closest to a message. The tags in `dependsOn`
 * are those that schemas list in `provides`.
 */
export const lesson = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('schema'), key: name, text: text.nullable(), outline: text.optional(), provides: tags }),
  z.object({
    kind: z.literal('procedure'),
    text,
    dependsOn: tags,
    /** Set if `text` is one of the call's arguments, with `$1`, `$2`, … for `values`. It can then be run again. Values are not shared. */
    statement: statementForm.optional(),
    values: z.array(z.object({ name: z.string(), value: json, isDecimal: z.literal(true).optional() })).optional(),
  }),
  z.object({ kind: z.literal('correction'), text, dependsOn: tags }),
]);
export type Lesson = z.infer<typeof lesson>;
