// What passes between the workflow and its activities. All of it stands in Temporal's history.
import type { Notice, Plan } from './loop.ts';

export interface SessionInput {
  tenant: string;
  plan: Plan;
  /** Whether the namespace has Bridle's search attributes. */
  indexed: boolean;
  stepsPerRun: number;
  /** Received by the previous run and not yet read. */
  unread?: Notice[];
}

/** The session is the workflow's id. */
export interface StepInput {
  tenant: string;
  step: string;
  /** The `seq` of the plan that listed the step. */
  seq: number;
}

export interface InboxInput {
  tenant: string;
  notices: Notice[];
  /** The `seq` of the workflow's plan. */
  seq: number;
}

export interface StepOutcome {
  /** The type and the hash of the last fact that the step committed. Absent if it was no longer needed. */
  event?: string;
  hash?: string;
  plan: Plan;
}

/** Beside these, each kind of step is an activity of that name, which takes a `StepInput`. */
export type StepActivities = {
  /** Temporal calls this for activity types that are not registered, which are those of tool steps: `tool:<name>`. */
  default(input: StepInput): Promise<StepOutcome>;
  inbox(input: InboxInput): Promise<StepOutcome>;
  cancelled(input: { tenant: string; runId: string }): Promise<StepOutcome>;
};

export const NOTICE_SIGNAL = 'notice';
export const HEARTBEAT_TIMEOUT_MS = 10_000;
/** A local step that waits longer than this to retry does so on a timer, which any worker can take over. */
export const LOCAL_RETRY_LIMIT_MS = 1000;
export const SEARCH_ATTRIBUTES = { tenant: 'BridleTenant', audience: 'BridleAudience', status: 'BridleStatus' };
