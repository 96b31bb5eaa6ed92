// A new request is taken as a blend of answered ones, some of them subtracted: "largest river" is "largest city", less
// "smallest city", plus "smallest river". The same blend of their calls says which parts the new call will have.

/** The weight of each feature, such as a word or a pair of words. */
export type Vector = Map<string, number>;

/** Ridge regression's penalty, for vectors of length 1. */
const DAMPING = 0.2;
const SWEEPS = 12;

export function dot(one: Vector, other: Vector): number {
  let sum = 0;
  for (const [feature, weight] of one) sum += weight * (other.get(feature) ?? 0);
  return sum;
}

function add(to: Vector, vector: Vector, times: number): void {
  for (const [feature, weight] of vector) to.set(feature, (to.get(feature) ?? 0) + times * weight);
}

/** Of length 1, unless it is empty. */
export function vectorOf(features: Iterable<[string, number]>): Vector {
  const sums: Vector = new Map();
  for (const [feature, weight] of features) if (weight !== 0) sums.set(feature, (sums.get(feature) ?? 0) + weight);
  const length = Math.sqrt(dot(sums, sums));
  return new Map([...sums].map(([feature, weight]) => [feature, weight / length]));
}

/** Fits the blend by coordinate descent, in time that is linear in `answered`. */
export function expectedCalls(request: Vector, answered: { request: Vector; calls: Vector }[]): Vector {
  const unexplained = new Map(request);
  const parts = answered.map((each) => ({ ...each, share: 0 }));
  for (let sweep = 0; sweep < SWEEPS; sweep++)
    for (const part of parts) {
      const step = (dot(part.request, unexplained) - DAMPING * part.share) / (1 + DAMPING);
      part.share += step;
      add(unexplained, part.request, -step);
    }
  const expected: Vector = new Map();
  for (const { calls, share } of parts) add(expected, calls, share);
  return vectorOf(expected);
}
