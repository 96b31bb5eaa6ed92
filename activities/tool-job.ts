import { callOfStep } from '../core/rules/plan.ts';
import type { Call } from '../core/session/call.ts';
import { idempotencyKeyOf, must, type Session, specOf } from '../core/session/state.ts';
import type { ToolSpec } from '../core/types/tool.ts';
import type { Mark } from '../privacy/schema.ts';
import { intentTime } from './clearance.ts';
import { infoOf, type SessionInfo } from './context.ts';
import { mayFollowCrash } from './crash-loops.ts';
import type { Lent } from './credentials.ts';
import { NOTHING_LENT } from './credentials.ts';
import type { Step } from './step.ts';

/** What an attempt needs of the session. */
export interface Job {
  call: Pick<Call, 'id' | 'args' | 'raw' | 'undo' | 'proposalId' | 'spec' | 'rejected'>;
  /** The tool as the gate saw it, but idempotent only if the current configuration also says so. */
  spec: ToolSpec;
  info: SessionInfo;
  idempotencyKey: string;
  /** When an earlier attempt, whose outcome is unknown, began. */
  inDoubtSince: number | null;
  /** The open intent, as this attempt last saw it. */
  intentAt: number | null;
  mayFollowCrash: boolean;
  credentialsAt: number;
  /** The credentials that the tool has been given. */
  lent: Lent;
  /** What the tool has marked private so far. */
  marks: Mark[];
}

export function jobOf(step: Step, session: Session): Job {
  const call = must(callOfStep(session, step.id), step.id);
  const intentAt = intentTime(call);
  return {
    call,
    spec: specOf(call),
    info: infoOf(session, call),
    credentialsAt: session.credentialsAt,
    lent: NOTHING_LENT,
    idempotencyKey: idempotencyKeyOf(session, call),
    inDoubtSince: intentAt,
    intentAt,
    mayFollowCrash: mayFollowCrash(step, session),
    marks: [],
  };
}
