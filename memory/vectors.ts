/** One byte for each dimension. The direction is kept, and the length is not. */
export function quantize(vector: number[]): Int8Array {
  const largest = Math.max(...vector.map(Math.abs)) || 1;
  return Int8Array.from(vector, (value) => Math.round((127 * value) / largest));
}

export function dot(one: Int8Array, other: Int8Array): number {
  let sum = 0;
  for (let index = 0; index < one.length; index += 1) sum += (one[index] as number) * (other[index] as number);
  return sum;
}

export function lengthOf(vector: Int8Array): number {
  return Math.sqrt(dot(vector, vector)) || 1;
}
