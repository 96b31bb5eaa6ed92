import { z } from 'zod';
import { DECISION_POINTS, type DecisionPoint, type Grader, type Hooks } from './schema/hooks.ts';
import type { Backend } from './schema/population.ts';

const isFunction = (value: unknown) => typeof value === 'function';
const point = z.enum(Object.keys(DECISION_POINTS) as DecisionPoint[]);

const callable = z.custom(isFunction, 'expected a function');
const backend = z.strictObject({
  initial: z.record(z.string(), z.json()),
  observe: callable.optional(),
  actions: z.record(z.string(), callable),
}) as z.ZodType<Backend>;

export const gradeboardOptions = z
  .strictObject({
    hooks: (z.partialRecord(point, callable) as z.ZodType<Hooks>).default({}),
    graders: z.record(z.string(), z.custom<Grader>(isFunction, 'expected a function')).default({}),
    backends: z.record(z.string(), backend).default({}),
    sample: z.number().min(0).max(1).default(1),
  })
  .prefault({});
