import type { ScriptedRequest } from '../../testing/index.ts';

/** A tool's result, with the label that cites it. */
export interface Cited<Value> {
  value: Value;
  label: string;
}

export const call = (name: string, args: object) => ({ name, args });

export function resultOf<Value>(results: ScriptedRequest['results'], tool: string): Cited<Value> | undefined {
  const { label, text } = results.find(({ name, isError }) => name === tool && !isError) ?? {};
  // The harness adds a line of its own when a reviewer has edited the arguments.
  return label && text ? { label, value: JSON.parse(text.replace(/\n.*/s, '')) } : undefined;
}
