import type { Config, Tool } from '../../index.ts';
import type { JsonObject } from '../../values/json.ts';

export interface Task {
  input: string;
  /** What a teacher calls, a round at a time. */
  rounds: { name: string; args: JsonObject }[][];
  /** Empty if the answer is right. `results` are those of the calls that worked, as JSON. */
  problemsOf(reply: string, results: string[]): string[];
}

export interface Workload {
  name: string;
  instructions: string;
  /** Fresh ones for each harness, which closes them. */
  tools(): NonNullable<Config['tools']>;
  /** What a loop with no harness is given instead. */
  bare(): Promise<{ instructions: string; tools: Tool[]; close?(): unknown }>;
  taught: Task[];
  asked: Task[];
}

/** Whether a reply gives a value. It may round a fraction, and group digits. */
export function states(reply: string, value: string): boolean {
  if (!/^-?\d+(\.\d+)?$/.test(value)) return reply.toLowerCase().includes(value.toLowerCase());
  const figures = reply.replace(/(?<=\d),(?=\d{3})/g, '').match(/-?\d+(?:\.\d+)?/g) ?? [];
  return figures.some(
    (figure) => Number(Number(value).toFixed(Math.min(figure.split('.')[1]?.length ?? 0, 20))) === Number(figure),
  );
}

/** A fixed order that has nothing to do with the data's own. */
export function shuffled<Item>(items: Item[]): Item[] {
  const GOLDEN = (Math.sqrt(5) - 1) / 2;
  return items
    .map((item, index) => ({ item, place: ((index + 1) * GOLDEN) % 1 }))
    .sort((one, other) => one.place - other.place)
    .map(({ item }) => item);
}
