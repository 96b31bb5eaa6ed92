import type { OfferedTool } from '../core/model.ts';
import type { Message } from '../core/transcript.ts';
import type { Draft } from './draft.ts';

/** The part of a provider's SDK client that sends a ready-made body. */
export interface SdkClient {
  post(
    path: string,
    options: { body: Buffer; headers: Record<string, string>; fetchOptions: object },
  ): { asResponse(): Promise<Response> };
}

/** Everything that differs between the providers' APIs. */
export interface Dialect {
  /** Imports the SDK, which is slow enough to put off until the first call. */
  connect(): Promise<SdkClient>;
  path: string;
  /** The members of a request's body, apart from the transcript and the output limit. */
  fields(system: string, tools: readonly OfferedTool[]): object;
  /** The members that limit the reply's length. */
  outputLimit(tokens: number): object;
  /** The list entries for one message, at least one. Opaque data in it is this model's own. */
  entries(message: Message): object[];
  /**
   * The JSON text that stands between two neighbours' entries. With no `previous` it opens the transcript's member of
   * the body, and with no `next` it closes it.
   */
  joint(system: string): (previous: Message | undefined, next: Message | undefined) => Buffer;
  /** Returns a function that folds the stream's events, parsed but unchecked, into `draft`. */
  reader(draft: Draft): (event: never) => void;
}

export const COMMA = Buffer.from(',');
const CLOSE = Buffer.from(']');

/** The `joint` of a transcript that is one flat list. */
export function flatList(opening: string): ReturnType<Dialect['joint']> {
  const open = Buffer.from(opening);
  return (previous, next) => (!previous ? open : next ? COMMA : CLOSE);
}
