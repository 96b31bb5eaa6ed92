import { z } from 'zod';
import { event, modelAnswer, modelCall, text, turn } from '../../core/events/fields.ts';
import { piece, provenance } from '../../core/types/attachments.ts';
import { mark } from '../../privacy/schema.ts';
import { jsonObject } from '../../values/json.ts';

export const inputProblem = z.enum([
  'not_configured',
  'cannot_be_masked',
  'federal_mode',
  'model_failed',
  'unreadable',
  'too_long',
  'invalid_extraction',
  'guardrail',
]);

export type InputProblem = z.infer<typeof inputProblem>;

export const INPUT_EVENTS = {
  /** What a preprocessor made of the session's file of that `number`. `schema` is what is to be extracted next. */
  'agent.input_processed': event(
    {
      ...turn,
      number: z.int(),
      ...provenance.shape,
      ...z.object(modelAnswer).omit({ stop: true }).partial().shape,
      charged: modelCall.charged,
      problem: inputProblem.optional(),
    },
    {
      pieces: z.array(piece).optional(),
      marks: z.array(mark).optional(),
      schema: jsonObject.optional(),
      detail: text.optional(),
    },
  ),
};
type InputEvents = typeof INPUT_EVENTS;

declare module '../../core/events/index.ts' {
  interface EventTable extends InputEvents {}
}
