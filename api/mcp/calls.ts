// Putting a call from outside into a session's inbox, and waiting for what becomes of it.

import type { Catalog } from '../../activities/agents.ts';
import { checkCall } from '../../activities/arguments.ts';
import { FROM_API } from '../../core/events/index.ts';
import { readCall } from '../../core/rules/arguments.ts';
import { callableIn, type Manifest } from '../../core/session/manifest.ts';
import { nextCallId } from '../../core/session/outside.ts';
import { callOf, type Session } from '../../core/session/state.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { changesTo } from '../../store/changes.ts';
import type { Store } from '../../store/index.ts';
import { LATEST } from '../../store/journal.ts';
import { activeTraceparent } from '../../telemetry/turn-trace.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { cleanJson, type JsonObject } from '../../values/json.ts';
import { stringifyMarked } from '../../values/numbers.ts';
import { cleanText, clip } from '../../values/text.ts';
import { AGAIN, requestOfWrite, standsForCopies } from './repeats.ts';
import { KEY_META, type ListedTool } from './transport.ts';

const KEY_FIELD = `_meta["${KEY_META}"]`;

export interface OutsideCall {
  /** Who the session records as the caller. The server sets this, never the caller's model. */
  actor: string;
  /** Set when the caller is an agent that runs inside a turn. */
  run?: number;
  name: string;
  args: JsonObject;
  /** The client's idempotency key, which makes the call safe to repeat. */
  idempotencyKey?: unknown;
}

/**
 * Commits the call, with the verdict of its tool's own schema, and gives its id, or that of the call it repeats.
 * `isCopy` if only its content says that it is a repeat.
 */
export async function submitCall(
  { journal, manifests }: Store,
  ref: SessionRef,
  { manifest, tools }: Pick<Catalog, 'manifest' | 'tools'>,
  { actor, run, name, args: { [AGAIN]: again, ...args }, idempotencyKey }: OutsideCall,
): Promise<{ callId: string; isCopy: boolean }> {
  const keyed = requestOf(idempotencyKey, [name, args]);
  const written = { name: clip(cleanText(name), 200), arguments: stringifyMarked(cleanJson(args)) };
  const read = await journal.withSession(ref, 0, ({ rulebook, identity }) =>
    readCall({ rulebook, identity, manifest }, written),
  );
  const request = keyed ?? requestOfWrite(read, run);
  const [check] = await Promise.all([checkCall(tools, read), manifests.save(ref.tenant, manifest)]);
  return journal.withSession(ref, 0, async (session, append) => {
    const earlier = request && session.requests.get(request.key);
    if (earlier && earlier.digest !== request.digest)
      throw new BridleError('idempotency_key_reused', `${KEY_FIELD}: this key was already used for a different call`);
    const first = earlier?.event.type === 'agent.call_received' && callOf(session, earlier.event.data.callId);
    if (first && (keyed || standsForCopies(session, first, again))) return { callId: first.id, isCopy: !keyed };
    const callId = nextCallId(session);
    const data = {
      callId,
      actor,
      manifestId: manifest.id,
      run,
      ...written,
      check,
      request,
      traceparent: activeTraceparent(),
    };
    await append(FROM_API, { type: 'agent.call_received', data });
    return { callId, isCopy: false };
  });
}

function requestOf(key: unknown, call: unknown): { key: string; digest: string } | undefined {
  if (key === undefined) return undefined;
  if (typeof key !== 'string' || key.length < 1 || key.length > 255)
    throw new BridleError('invalid_request', `${KEY_FIELD}: expected a string of 1 to 255 characters`);
  return { key: digestOf({ call: key }), digest: digestOf(call) };
}

/** What `find` first finds in the session, or undefined if the signal aborts before that. */
export async function awaitIn<Found>(
  { journal, changes }: Store,
  ref: SessionRef,
  signal: AbortSignal,
  find: (session: Session) => Found | undefined,
): Promise<Found | undefined> {
  for await (const suspect of changesTo(changes, ref.id, signal)) {
    const found = await journal.withSession(ref, suspect ? LATEST : 0, find);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** The session's tools, in the form that its model would be offered. */
export function listingOf(manifest: Manifest): ListedTool[] {
  const tiers = new Map(manifest.tools.map(({ alias, tier }) => [alias, tier]));
  const forNativeModel = new Set(
    manifest.tools.flatMap(({ alias, step, findsTools, pauses }) => (step || findsTools || pauses ? alias : [])),
  );
  return callableIn(manifest)
    .filter(({ name }) => !forNativeModel.has(name))
    .map((tool) => {
      const tier = tiers.get(tool.name);
      return tier ? { ...tool, annotations: { readOnlyHint: tier === 'read' } } : tool;
    });
}
