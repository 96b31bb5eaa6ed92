import { expect, test } from 'vitest';
import { checkRule, evaluateRule } from '../../core/rules/cel.ts';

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

test('only the calls that a rule reads are built, and only once', () => {
  const built = [];
  const list = (tool) => () => {
    built.push(tool);
    return [{ args: {}, result: { id: 2 } }];
  };
  const input = { args: { ids: [2, 2] }, calls: { read: list('read'), unread: list('unread') } };
  expect(evaluateRule('args.ids.all(id, calls.read.exists(call, call.result.id == id))', input).holds).toBe(true);
  expect(built).toEqual(['read']);
  expect(evaluateRule('size(calls.misspelt) == 0', input)).toEqual({ holds: false, error: expect.any(String) });
});

test('zip pairs lists by position, and denies lists of different lengths', () => {
  const holds = (old, fresh) =>
    evaluateRule('zip(args.old, args.fresh).all(pair, pair[0] != pair[1])', { args: { old, fresh } }).holds;
  expect(holds(['a', 'b'], ['b', 'a'])).toBe(true);
  expect(holds(['a', 'b'], ['c', 'b'])).toBe(false);
  expect(holds(['a'], ['b', 'a'])).toBe(false);
});
