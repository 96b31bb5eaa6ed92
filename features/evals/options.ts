import { z } from 'zod';
import type { AgentSettings } from '../../activities/agents.ts';
import type { TopOptions } from '../../config/extension.ts';
import { must } from '../../core/session/state.ts';
import type { Grading } from './schema/hooks.ts';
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

const gradeboard = z
  .strictObject({
    hooks: (z.partialRecord(point, callable) as z.ZodType<Hooks>).default({}),
    graders: z.record(z.string(), z.custom<Grader>(isFunction, 'expected a function')).default({}),
    backends: z.record(z.string(), backend).default({}),
    sample: z.number().min(0).max(1).default(1),
  })
  .prefault({});

export const options = { top: { gradeboard: gradeboard as TopOptions['gradeboard'] } };

declare module '../../config/extension.ts' {
  interface TopOptions {
    /** Your functions that grade scenarios and, after each turn, production sessions. */
    gradeboard: z.ZodType<Grading, Partial<Grading> | undefined>;
  }
}

declare module '../../activities/agents.ts' {
  interface AgentSettings {
    grading?: Grading;
  }
}

export const gradingOf = ({ grading }: Pick<AgentSettings, 'grading'>): Grading => must(grading, 'grading');
