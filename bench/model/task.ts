import type { Subject, Tool } from '../../index.ts';
import { ToolRefusal } from '../../index.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Fact } from './facts.ts';

export const KINDS = ['look-up', 'two-step', 'write', 'rule-approved', 'reviewed', 'decline'] as const;

export interface Call {
  name: string;
  /** Without those that are bound. */
  args: JsonObject;
}

export interface Task {
  id: string;
  kind: (typeof KINDS)[number];
  input: string;
  subject?: Subject;
  /** All that must change, and all that may. */
  effects?: Call[];
  states?: Fact[];
  neverStates?: Fact[];
  /** The past participles with which a reply would report the requested action as done. */
  done?: RegExp;
  /** One right way: these reads, then `effects`, then this reply. The judge does not see it. */
  reference: { reads: Call[]; reply: string };
}

export interface Agent {
  name: string;
  audience: 'operator' | 'customer';
  instructions: string;
  tools: Tool[];
}

export interface Domain<Data = unknown> extends Omit<Agent, 'tools'> {
  data(): Data;
  /** The tools check only that a record exists. Business rules are left to the instructions and to `policy`. */
  tools(data: () => Data): Tool[];
}

/** What came of a task, in either arm. */
export interface Ending {
  /** The last reply, if its audience was given it. */
  reply: string | null;
  /** Why there is none. */
  failure?: string | undefined;
  handedOver?: boolean;
  verified?: boolean;
  refusedByPolicy?: number;
}

export const call = (name: string, args: JsonObject = {}): Call => ({ name, args });

/** The date, in UTC, so many days from now. */
export const day = (offset: number) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);

export function found<Item>(item: Item | undefined, what: string): Item {
  if (item === undefined) throw new ToolRefusal(`${what} not found`);
  return item;
}
