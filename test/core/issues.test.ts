import { expect, test } from 'vitest';
import { z } from 'zod';
import { describeIssues } from '../../values/json.ts';

test.each([
  [z.string().min(1), '', 'must not be empty'],
  [z.string().max(2), 'abc', 'must have at most 2 characters'],
  [z.array(z.int()).length(1), [], 'must have exactly 1 item'],
  [z.int().positive(), -5, 'must be more than 0'],
  [z.int(), 1.5, 'must be a whole number'],
  [z.number(), '1', 'must be a number, not a string'],
  [z.object({}), null, 'must be an object, not null'],
  [z.string(), undefined, 'is required'],
  [z.enum(['a', 'b']), 'c', 'must be one of "a", "b"'],
  [z.string().regex(/^a/), 'b', 'must match pattern /^a/'],
  [z.union([z.string(), z.int()]), {}, 'is not valid'],
  [z.string().min(1, 'say why'), '', 'say why'],
])('a bad value is described in plain words: %#', (schema, value, words) => {
  expect(describeIssues(z.object({ field: schema }).safeParse({ field: value }).error.issues)).toBe(`field: ${words}`);
});
