// What users' code is given, and how it is bounded.

import { isAllowed } from '../core/rules/egress.ts';
import type { Call } from '../core/session/call.ts';
import type { Manifest } from '../core/session/manifest.ts';
import { profileOf, type Session } from '../core/session/state.ts';
import type { Attachment } from '../core/types/attachments.ts';
import type { Profile, SessionRef } from '../core/types/identity.ts';
import type { ToolContext } from '../core/types/tool.ts';
import { LIMITS } from '../values/limits.ts';
import { clip, messageOf } from '../values/text.ts';
import { withinTime } from '../values/time.ts';
import type { Guardrail } from './agents.ts';
import { artifactPort } from './artifacts.ts';
import type { ContextRequest } from './extension.ts';
import type { Services } from './step.ts';

/** Who a session is, copied out of it, so that users' code cannot change the session. */
export interface SessionInfo {
  profile: Profile;
  files: readonly Attachment[];
  known: Pick<
    ToolContext,
    'tenant' | 'sessionId' | 'actor' | 'subject' | 'metadata' | 'context' | 'audience' | 'timeZone' | 'dataPlanes'
  >;
  /** The session that holds its credentials. */
  root: SessionRef;
}

/** As of the open turn or, given a call, as of the turn that made it. */
export function infoOf(session: Session, call?: Call): SessionInfo {
  const { actor, subject, metadata, audience, timeZone, dataPlanes, child } = session.identity;
  const { context = {} } = (call ? session.turns.get(call.turnId) : session.turn) ?? {};
  const own = structuredClone({ subject: subject ?? undefined, metadata, context, dataPlanes });
  return {
    profile: profileOf(session, call),
    root: { ...session.ref, id: child?.root ?? session.ref.id },
    files: [...session.files],
    known: { tenant: session.ref.tenant, sessionId: session.ref.id, actor, audience, timeZone, ...own },
  };
}

export type SessionContext = Omit<ToolContext, 'idempotencyKey' | 'signal'>;

export function contextOf(
  services: Services,
  { known, files }: SessionInfo,
  { egress }: Manifest,
  { markPrivate = () => {}, call }: Partial<Omit<ContextRequest, 'known'>> = {},
): SessionContext {
  const artifacts = artifactPort(services.store.scope(known.tenant), known.sessionId, files);
  const added = services.extensions.map((each) => each.toolContext?.(services, { known, markPrivate, call }));
  const mayReach = (recipient: string) => isAllowed(egress.allow, recipient);
  return Object.assign({ ...known, credentials: {}, artifacts, mayReach, markPrivate }, ...added);
}

/** For guardrails, and the config's other functions. */
export const HOOK_TIMEOUT_MS = 30_000;

/** Why the first guardrail that objects blocks the text. One that cannot decide blocks it too. */
export async function firstObjection(
  guardrails: Guardrail[],
  text: string,
  context: SessionContext,
): Promise<string | undefined> {
  try {
    return await withinTime(HOOK_TIMEOUT_MS, async (signal) => {
      for (const guardrail of guardrails) {
        const verdict = await guardrail(text, { ...context, signal });
        if (verdict !== true) return clip(String(verdict || 'no reason given'), LIMITS.errorDetailChars);
      }
      return undefined;
    });
  } catch (error) {
    return clip(`the guardrail failed: ${messageOf(error)}`, LIMITS.errorDetailChars);
  }
}
