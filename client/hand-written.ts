// The methods that are more than one request, or whose arguments differ from their route's.
import type { KernelRoute } from '../api/routes/index.ts';
import type { Preferences } from '../resources/actors.ts';
import type { BulkPage, BulkResult, ResumeFilter, RetryFilter } from '../resources/bulk.ts';
import type { ChangeFrame } from '../resources/overviews.ts';
import type { ReplayMode } from '../resources/replays.ts';
import type { Stop } from '../resources/requests.ts';
import type { JsonObject } from '../values/json.ts';
import { artifactMethods } from './artifacts.ts';
import type { MethodsOf } from './derive.ts';
import type { RequestOptions, Transport } from './http.ts';
import type { OutputSchema, RunOptions } from './run.ts';
import { runTurn } from './run.ts';
import { type StreamOptions, streamEvents, streamFrames } from './stream.ts';

export function handWrittenMethods({ sessions, deadLetters, actors, signIn }: MethodsOf<KernelRoute>, http: Transport) {
  return {
    /** Starts a session, and waits until its first turn is over or needs a person or your client. */
    run: <Output extends OutputSchema = JsonObject>(
      input: string,
      options?: RunOptions<Output>,
      request?: RequestOptions,
    ) => runTurn(sessions, input, options, request),
    sessions: {
      /** Follows events and reply text until the session closes, resuming by itself if the connection drops. */
      stream: (id: string, stream?: StreamOptions) =>
        streamEvents(http, `/v1/sessions/${encodeURIComponent(id)}/events`, stream),
      /** With `turnId` it stops only that turn, so a late or repeated stop leaves the next one alone. */
      stop: (id: string, { turnId, ...request }: Stop & RequestOptions = {}) => sessions.stop(id, { turnId }, request),
      resumeAll: (filter: ResumeFilter = {}) => inBulk((cursor) => sessions.resumeAll({ ...filter, cursor })),
      replay: (id: string, mode: ReplayMode = 'full_replay', request?: RequestOptions) =>
        sessions.replay(id, { mode }, request),
      /** A `tool_replay` with another configured model. */
      replayWith: (id: string, model: string, request?: RequestOptions) =>
        sessions.replay(id, { mode: 'tool_replay', model }, request),
    },
    deadLetters: {
      /** It leaves each call whose outcome is unknown. */
      retryAll: (filter: RetryFilter = {}) => inBulk((cursor) => deadLetters.retryAll({ ...filter, cursor })),
    },
    overviews: {
      /** Never ends by itself. */
      changes: (options?: Omit<StreamOptions, 'after'>) =>
        streamFrames<ChangeFrame>(http.send, '/v1/changes', () => false, options),
    },
    actors: {
      /** Replaces all of your own preferences. */
      setPreferences: (preferences: Preferences) => actors.setPreferences({ preferences }),
    },
    signIn: { withCode: (code: string) => signIn.withCode({ code }) },
    artifacts: artifactMethods(http),
  };
}

/** Asks until no page is left, and adds the answers up. */
async function inBulk(ask: (cursor?: string) => Promise<BulkPage>): Promise<BulkResult> {
  const result: BulkResult = { done: 0, left: [] };
  let cursor: string | undefined;
  do {
    const page = await ask(cursor);
    result.done += page.done;
    result.left.push(...page.left);
    cursor = page.next ?? undefined;
  } while (cursor);
  return result;
}
