// What a rules file and the release that runs it agree on. Files of every earlier release are run through it, so
// nothing here may change or go: it can only be added to.

import type { SessionEvent } from '../../core/events/index.ts';
import type { Manifest } from '../../core/session/manifest.ts';
import type { SessionRef } from '../../core/types/identity.ts';
/** A rules file is a script that, given `host`, defines `rules`. Only text and numbers pass between them. */
export interface RulesHost {
  sha256(text: string): string;
  byteLength(text: string): number;
  /** The JSON of a URL's parts, or null if the text is not a URL. */
  parseUrl(text: string): string | null;
  /** `Buffer.from(text, from).toString(to)`. */
  transcode(text: string, from: BufferEncoding, to: BufferEncoding): string;
  /** In ISO form, the moment at which this machine's clock reads what a clock in `timeZone` reads at `epochMs`. */
  wallClock(epochMs: number, timeZone: string): string;
}

export interface Rules {
  /** Takes the JSON of a `RerunRequest`. Call the result until it gives the JSON of a `Rerun`. */
  start(request: string): () => string | undefined;
}

export interface RerunRequest {
  session: SessionRef;
  events: { event: SessionEvent; salt?: string | null }[];
  manifests: Record<string, Manifest>;
  /** The ranges of `seq` whose commits are to be derived again. */
  ranges: [first: number, last: number][];
  /** A manifest to use in place of the recorded ones. */
  manifest?: Manifest;
}
