import { z } from 'zod';
import type { Measure } from '../core/types/budget.ts';
import { duration } from '../values/duration.ts';

const count = z.int().nonnegative();

/** Caps as a config spells them. Null means no cap, even where there is a default one. */
export const capOptions = z
  .strictObject({
    usd: z.number().nonnegative().nullish(),
    tokens: count.nullish(),
    steps: count.nullish(),
    time: duration.nullish(),
  })
  .transform(
    ({ time: timeMs, ...rest }): Partial<Record<Measure, number | null>> =>
      Object.fromEntries(Object.entries({ ...rest, timeMs }).filter(([, cap]) => cap !== undefined)),
  );
