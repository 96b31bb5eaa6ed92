import type { Call, Program } from '../../core/session/call.ts';
import { slice } from '../../core/session/rulebook.ts';
import { must, type Session } from '../../core/session/state.ts';
import type { Place } from '../../privacy/schema.ts';
import { digestOf } from '../../values/digest.ts';

/** One stretch of a script's run. The waves and the answers are all that it takes to bring it to the same state again. */
export interface Wave {
  seen: number;
  now: string;
  /** How many calls it made, and their digest. */
  count: number;
  digest: string;
}

export interface Script {
  call: Call;
  program: Program;
  waves: Wave[];
  /** The place of each of its calls among all that it has made. */
  numbers: Map<Call, number>;
  refused: number;
  spentMs: number;
  /** Why the harness has ended it. */
  halt?: string;
  places?: Place[];
  /** By tool: the batch that a newly held proposal joins, and how many of its rows are undecided. */
  batches: Map<string, { id: string; waiting: Set<string> }>;
}

/** The scripts of the open turn, by the id of their call. */
export const scriptsOf = slice('scripts', () => new Map<string, Script>());

export const scriptOf = (session: Session, callId: string): Script => must(scriptsOf(session).get(callId), 'script');

export const digestOfCalls = (calls: { name: string; arguments: string }[]): string =>
  digestOf(calls.map((call) => [call.name, call.arguments])).slice(0, 16);

/** A refused call has only the name that it was made by. */
export const toolNameOf = ({ tool, wire }: Call): string => tool || wire.name;

/** How many of the calls there are of each tool. */
export function countByTool(calls: Call[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const name of calls.map(toolNameOf)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Object.fromEntries(counts);
}

export const succeeded = ({ result }: Call): boolean => result?.isError === false;

export const tookEffect = (call: Call): boolean => succeeded(call) && call.spec?.tier !== 'read';
