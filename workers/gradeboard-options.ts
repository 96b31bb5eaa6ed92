import { z } from 'zod';
import { DECISION_POINTS, type DecisionPoint, type Grader, type Hooks } from '../core/gradeboard/hooks.ts';

const isFunction = (value: unknown) => typeof value === 'function';
const point = z.enum(Object.keys(DECISION_POINTS) as DecisionPoint[]);

export const gradeboardOptions = z
  .strictObject({
    hooks: (z.partialRecord(point, z.custom(isFunction, 'expected a function')) as z.ZodType<Hooks>).default({}),
    graders: z.record(z.string(), z.custom<Grader>(isFunction, 'expected a function')).default({}),
    sample: z.number().min(0).max(1).default(1),
  })
  .prefault({});
