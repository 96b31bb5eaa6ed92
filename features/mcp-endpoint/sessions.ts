// MCP keeps no session, so a client's is found from who it is and what its URL says.
import { LRUCache } from 'lru-cache';
import { openSession } from '../../activities/open-session.ts';
import type { ApiServices } from '../../api/context.ts';
import { closeIfLong } from '../../api/mcp/length.ts';
import { contestedIn } from '../../core/session/ledger.ts';
import type { Session } from '../../core/session/state.ts';
import type { Profile, SessionRef } from '../../core/types/identity.ts';
import { ifErased, LATEST } from '../../store/journal.ts';
import { lastSessionWithKeyPrefix } from '../../store/listings.ts';
import { digestOf } from '../../values/digest.ts';

/** Clients that differ in any of these never share a session. */
export interface McpCaller {
  profile: Profile;
  actor: string;
  subjectId: string | null;
  name: string | null;
}

/** Whether the session is, or once was, this caller's under any name. */
export function belongsTo({ identity }: Session, { profile, actor, subjectId }: McpCaller): boolean {
  const { agent, audience, workRole } = identity;
  const isSameProfile = agent === profile.agent && audience === profile.audience && workRole === profile.workRole;
  const isSameParty = identity.actor === actor && (identity.subject?.id ?? null) === subjectId;
  return identity.drivenBy === 'client' && isSameProfile && isSameParty;
}

/** Gives a caller's open session. Each one's key names the one before it, so racing processes open the same one. */
export function sessionFinder(services: ApiServices): (caller: McpCaller) => Promise<SessionRef> {
  const { store, agents } = services;
  const known = new LRUCache<string, string>({ max: 10_000 });

  async function open({ profile, actor, subjectId }: McpCaller, prefix: string, previousSessionId: string | null) {
    const { tenant, ...role } = profile;
    const contested = previousSessionId
      ? await store.journal
          .withSession({ tenant, id: previousSessionId }, LATEST, (previous) => contestedIn(previous))
          .catch(ifErased(() => undefined))
      : undefined;
    const identity = {
      ...role,
      actor,
      drivenBy: 'client',
      routeId: `mcp/${profile.audience}`,
      entryChannel: 'mcp',
      dataPlanes: agents(profile).dataPlanes,
      parentSessionId: null,
      previousSessionId,
      subject: subjectId === null ? null : { id: subjectId },
      metadata: {},
      correlationId: null,
      contested,
    } as const;
    return (await openSession(services, tenant, identity, prefix + (previousSessionId ?? ''))).session.id;
  }

  const isOpen = (ref: SessionRef) =>
    store.journal
      .withSession(ref, 0, async (session, append) => {
        await closeIfLong(session, append, services.settings.mcp.callsPerSession);
        return session.closing === null;
      })
      .catch(ifErased(() => false));

  return async (caller) => {
    const { tenant } = caller.profile;
    const prefix = `mcp:${digestOf(caller)}:`;
    let id = known.get(prefix);
    if (!id || !(await isOpen({ tenant, id }))) {
      id = await lastSessionWithKeyPrefix(store.scope(tenant), prefix);
      while (!id || !(await isOpen({ tenant, id }))) id = await open(caller, prefix, id ?? null);
      known.set(prefix, id);
    }
    return { tenant, id };
  };
}
