import type { ModelRequest, OfferedTool } from '../core/types/model.ts';
import type { Message, Part } from '../core/types/transcript.ts';
import type { Route } from './access.ts';
import type { Draft } from './draft.ts';
import type { readEvents } from './event-stream.ts';
import type { send } from './transport.ts';

/** Everything that differs between the providers' APIs. */
export interface Dialect {
  route: Route;
  /** For a provider whose requests are signed. */
  send?: typeof send;
  /** For a provider whose stream is not made of server-sent events. */
  loadDecoder?(): Promise<typeof readEvents>;
  /** The members of a request's body that last as long as the configuration. */
  fields(system: string, tools: readonly OfferedTool[]): object;
  /** The members that may differ from call to call, apart from the transcript. */
  callFields(maxOutputTokens: number, request: ModelRequest): object;
  /** The list entries for one message, at least one. Opaque data in it is this model's own. */
  entries(message: Message): object[];
  /** Further members for whichever entry ends a request. */
  lastEntryFields?: object;
  /**
   * The JSON text that stands between two neighbours' entries. With no `previous` it opens the transcript's member of
   * the body, and with no `next` it closes it.
   */
  joint(system: string): (previous: Message | undefined, next: Message | undefined) => Buffer;
  /** Returns a function that folds the stream's events, parsed but unchecked, into `draft`. */
  reader(draft: Draft): (event: never) => void;
}

const COMMA = Buffer.from(',');
const CLOSE = Buffer.from(']');
const CLOSE_GROUPS = Buffer.from(']}]');

/** The `joint` of a transcript that is one flat list. */
export function flatList(opening: string): ReturnType<Dialect['joint']> {
  const open = Buffer.from(opening);
  return (previous, next) => (!previous ? open : next ? COMMA : CLOSE);
}

/** The `joint` of a transcript in which neighbours on one side share a group. An opening ends with its list's `[`. */
export function groupedList<Side extends string>(
  member: string,
  openings: Record<Side, string>,
  sideOf: (message: Message) => Side,
): ReturnType<Dialect['joint']> {
  const after = (lead: string) =>
    Object.fromEntries(
      Object.entries(openings).map(([side, opening]) => [side, Buffer.from(lead + opening)]),
    ) as Record<Side, Buffer>;
  const first = after(`"${member}":[`);
  const later = after(']},');
  return (previous, next) => {
    if (!next) return CLOSE_GROUPS;
    if (!previous) return first[sideOf(next)];
    return sideOf(previous) === sideOf(next) ? COMMA : later[sideOf(next)];
  };
}

/** For dialects whose opaque data is a set of further members for an entry. */
export const membersOf = (part: Part | undefined): object | undefined => part?.opaque && JSON.parse(part.opaque);
