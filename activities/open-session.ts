import { randomBytes } from 'node:crypto';
import { monotonicFactory } from 'ulid';
import type { Draft, EventData } from '../core/events/index.ts';
import { must } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import type { Store } from '../store/index.ts';
import { sessionWithRequestKey } from '../store/listings.ts';

export type Identity = Omit<
  EventData<'agent.session.requested'>,
  'nonce' | 'idleTimeoutMs' | 'harnessVersion' | 'uniqueKey'
>;

export interface Opener {
  store: Store;
  idleTimeoutMs: number;
  policies(tenant: string): { redacts: boolean };
}

export const newSessionId = monotonicFactory();

/** Opens a session, or finds the one that `uniqueKey` has opened already. */
export async function openSession(
  { store, idleTimeoutMs, policies }: Opener,
  tenant: string,
  identity: Identity,
  uniqueKey: string | undefined,
  firstFacts: (session: SessionRef) => Draft[] | Promise<Draft[]> = () => [],
): Promise<{ session: SessionRef; created: boolean }> {
  const session = { tenant, id: newSessionId() };
  const requested = {
    ...identity,
    idleTimeoutMs,
    unredacted: policies(tenant).redacts ? undefined : (true as const),
    harnessVersion: HARNESS_VERSION,
    uniqueKey,
    nonce: randomBytes(16).toString('base64url'),
  };
  if (await store.journal.create(session, requested, await firstFacts(session), uniqueKey))
    return { session, created: true };
  const id = await sessionWithRequestKey(store.scope(tenant), must(uniqueKey, 'request key'));
  return { session: { tenant, id: must(id, 'session') }, created: false };
}

/** The request key of the session that follows this one after its idle timeout. */
export const successorKey = ({ id }: SessionRef) => `after:${id}`;
