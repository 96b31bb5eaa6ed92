import { expect, test } from 'vitest';
import { conflictChecks } from '../../features/evals/hooks.ts';
import { unmatched } from '../../features/evals/patterns.ts';
import { compare, scoreOf } from '../../features/evals/schema/statistics.ts';

const tallies = (passes: number[], repeats: number) =>
  passes.map((passed, index) => ({ scenario: `s${index}`, digest: '', passed, failed: repeats - passed, errors: 0 }));

test("a score has Wilson's interval, which repeats of the same scenarios do not narrow", () => {
  const eightOfTen = [1, 1, 1, 1, 1, 1, 1, 1, 0, 0];
  const score = scoreOf(tallies(eightOfTen, 1));
  expect(score).toEqual({ value: 0.8, low: expect.closeTo(0.4902, 3), high: expect.closeTo(0.9433, 3) });
  expect(
    scoreOf(
      tallies(
        eightOfTen.map((passed) => passed * 20),
        20,
      ),
    ),
  ).toEqual(score);
});

test.each([
  [5, 1],
  [20, 1],
  [20, 5],
  [100, 3],
])('with %i scenarios and %i repeats, the interval of a difference covers the truth', (scenarios, repeats) => {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const passes = (rate: number) => Array.from({ length: repeats }).filter(() => random() < rate).length;
  const covered = Array.from({ length: 500 }).filter(() => {
    const rates = Array.from({ length: scenarios }, random);
    const [before, after] = [1, 0.6].map((share) =>
      tallies(
        rates.map((rate) => passes(rate * share)),
        repeats,
      ),
    );
    const { low, high } = compare('before', before, after).difference;
    return low <= -0.2 && high >= -0.2;
  });
  expect(covered.length / 500).toBeGreaterThan(0.93);
});

test('a regression is a scenario that breaks or a broad fall, and never a flake or an error', () => {
  const steady = Array(30).fill(10);
  const verdict = (after) => compare('before', tallies(steady, 10), after);
  expect(verdict(tallies(steady.with(3, 7), 10))).toMatchObject({ regression: false });
  expect(verdict(tallies(steady.with(3, 1), 10))).toMatchObject({ regression: true, broke: ['s3'] });
  expect(verdict(tallies(Array(30).fill(7), 10))).toMatchObject({ regression: true, broke: [] });
  const down = { scenario: 's0', digest: '', passed: 0, failed: 0, errors: 10 };
  expect(verdict(tallies(steady, 10).with(0, down))).toMatchObject({ regression: false, paired: 29 });
});

test('a loose expectation leaves a call to the one that needs it', () => {
  const calls = ['A', 'B'].map((id) => ({ tool: 'get', args: { id } }));
  expect(unmatched([{ tool: 'get' }, { tool: 'get', args: { id: 'A' } }], calls)).toEqual([]);
});

test.each([
  [['replied'], 1],
  [['session.closed'], 1],
  [['evidence_conflict_resolved', 'replied', 'session.closed'], 0],
  [['escalated', 'session.closed'], 0],
])('a federal conflict that is followed by %j is suppressed %i times', (after, times) => {
  const types = ['session.requested', 'evidence_conflict_detected', ...after];
  const events = types.map((type, index) => ({
    seq: index + 1,
    type: `agent.${type}`,
    data: { audience: 'federal', conflictId: 'c1' },
  }));
  expect(conflictChecks(events)).toHaveLength(times);
});
