import { expect, test } from 'vitest';
import { checkRule, evaluateRule } from '../../core/cel.ts';

test.each([
  'args.whole + args.part == 4.5',
  'args.part - args.whole == 0.5',
  'args.whole * 1.5 == 3.0',
  'args.part / args.whole == 1.25',
  'args.whole / 4.0 == 0.5',
  'args.whole + 1 == 3',
])('whole numbers and fractions mix: %s', (rule) => {
  expect(checkRule(rule, 'policy')).toBeNull();
  expect(evaluateRule(rule, { args: { whole: 2, part: 2.5 } })).toEqual({ holds: true });
});
