// Parsers for the values of options. Commander adds the option's name to their errors.

import { InvalidArgumentError } from 'commander';
import type { Subject } from '../core/types/identity.ts';
import type { Json, JsonObject } from '../values/json.ts';
import { longNumberProblem } from '../values/numbers.ts';

export function integer(min: number, max: number) {
  return (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function json(text: string): Json {
  const problem = longNumberProblem(text);
  if (problem) throw new InvalidArgumentError(`It is ${problem}.`);
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`Give JSON, such as '{"name":"value"}'.`);
  }
}

/** For an option that may be `null`, which Commander would turn into an empty string. */
export const boxedJson = (text: string): { value: Json } => ({ value: json(text) });

export function jsonObject(text: string): JsonObject {
  const value = json(text);
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new InvalidArgumentError(`Give a JSON object, such as '{"name":"value"}'.`);
}

/** For an option that may be repeated, or given a list with commas. */
export function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item) => item.trim())];
}

export function subject(text: string): Subject {
  if (!text.trimStart().startsWith('{')) return { id: text };
  const { id, ...rest } = jsonObject(text);
  if (typeof id === 'string') return { id, ...rest };
  throw new InvalidArgumentError('Give an id, or a JSON object whose "id" is a string.');
}

/** An empty id, as from an unset shell variable, would address the list instead of one item. */
export function id(text: string): string {
  if (/^\w+$/.test(text)) return text;
  throw new InvalidArgumentError('Give an id as the list shows it.');
}

/** An empty host, as from an unset shell variable, would listen on every interface. */
export function host(text: string): string {
  if (/^\S+$/.test(text)) return text;
  throw new InvalidArgumentError('Give an address, such as 127.0.0.1.');
}

export function amount(text: string): number {
  if (/^\$?\d+(\.\d+)?$/.test(text)) return Number(text.replace('$', ''));
  throw new InvalidArgumentError('Give a number, such as 25 or 0.5.');
}
