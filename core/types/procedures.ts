// A learned procedure, in the form in which it can be run.
import { z } from 'zod';
import { json, jsonObject } from '../../values/json.ts';

/** An argument that is a program. Its `text` has `$1`, `$2`, … for its values. */
export const statementForm = z.object({
  argument: z.string(),
  language: z.enum(['sql', 'javascript']),
  /** Running it may have an effect, though its tool is a read. */
  mayChange: z.literal(true).optional(),
});

/** One call, without its values. `holes` names them: the call's arguments, or the values of its statement. */
export const procedureStep = z.object({
  tool: z.string(),
  holes: z.array(z.string()),
  statement: statementForm.extend({ text: z.string() }).optional(),
});
export type ProcedureStep = z.infer<typeof procedureStep>;

/** `code` is a text with a digit, such as an id. A `date` is in ISO 8601. Only a model can give a `json`. */
export const parameterType = z.enum(['words', 'code', 'date', 'email', 'number', 'json']);
export type ParameterType = z.infer<typeof parameterType>;

/** A whole number is written with a decimal point, as SQL divides integers differently. */
const isDecimal = z.literal(true).optional();

/** Where a hole's value comes from. */
export const fill = z.union([
  z.object({ constant: json, isDecimal }),
  z.object({
    parameter: z.string(),
    case: z.enum(['lower', 'upper', 'title']).optional(),
    before: z.string().optional(),
    after: z.string().optional(),
    isDecimal,
  }),
  /** A place in an earlier step's results. Null stands for every item of a list, and the call is made for each. */
  z.object({ step: z.int(), path: z.array(z.string().nullable()) }),
]);
export type Fill = z.infer<typeof fill>;

export const recipe = z.object({
  steps: z.array(procedureStep),
  /** For each step, in the order of its holes. */
  fills: z.array(z.array(fill)),
  parameters: z.record(z.string(), parameterType),
});
export type Recipe = z.infer<typeof recipe>;

export const primedRecipe = recipe.extend({
  /** The harness is sure of the match. It runs the procedure, and shows the model only its calls. */
  values: jsonObject.optional(),
  /** The model is shown it only as a pattern for its own call. */
  isPattern: z.literal(true).optional(),
});
