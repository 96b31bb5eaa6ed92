// What users' code is given, and how it is bounded.

import type { Profile } from '../core/identity.ts';
import type { Attachment } from '../core/inputs/schema.ts';
import { LIMITS } from '../core/limits.ts';
import type { Manifest } from '../core/manifest.ts';
import { isAllowed } from '../core/rules/egress.ts';
import { profileOf, type Session } from '../core/state.ts';
import { clip, messageOf } from '../core/text.ts';
import { withinTime } from '../core/time.ts';
import type { ToolContext } from '../core/tool.ts';
import { documentPort } from '../store/documents/port.ts';
import { readerOf } from '../store/documents/reader.ts';
import type { Guardrail } from './agents.ts';
import { artifactPort } from './inputs/port.ts';
import type { Services } from './step.ts';

/** Who a session is, copied out of it, so that users' code cannot change the session. */
export interface Standing {
  profile: Profile;
  files: readonly Attachment[];
  known: Pick<ToolContext, 'tenant' | 'sessionId' | 'actor' | 'subject' | 'metadata' | 'audience' | 'dataPlanes'>;
}

export function standingOf(session: Session): Standing {
  const { actor, subject, metadata, audience, dataPlanes } = session.identity;
  const own = structuredClone({ subject: subject ?? undefined, metadata, dataPlanes });
  return {
    profile: profileOf(session),
    files: [...session.files],
    known: { tenant: session.ref.tenant, sessionId: session.ref.id, actor, audience, ...own },
  };
}

export type SessionContext = Omit<ToolContext, 'idempotencyKey' | 'signal'>;

export function contextOf(
  { store }: Services,
  { known, files }: Standing,
  { egress }: Manifest,
  markPrivate: ToolContext['markPrivate'] = () => {},
): SessionContext {
  const own = documentPort(store.scope(known.tenant), store.journal, known, markPrivate);
  const documents = known.audience === 'partner' ? { ...own, ...readerOf(store.publicShelf) } : own;
  const artifacts = artifactPort(store.scope(known.tenant), known.sessionId, files);
  return { ...known, documents, artifacts, mayReach: (recipient) => isAllowed(egress.allow, recipient), markPrivate };
}

const GUARDRAIL_TIMEOUT_MS = 30_000;

/** Why the first guardrail that objects blocks the text. One that cannot decide blocks it too. */
export async function firstObjection(
  guardrails: Guardrail[],
  text: string,
  context: SessionContext,
): Promise<string | undefined> {
  try {
    return await withinTime(GUARDRAIL_TIMEOUT_MS, async (signal) => {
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
