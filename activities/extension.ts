// What a feature adds to the running of steps.

import type { SessionEvent } from '../core/events/index.ts';
import type { AgentDescription, Manifest } from '../core/session/manifest.ts';
import type { Session } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import type { Profile } from '../core/types/identity.ts';
import type { Tool, ToolContext, ToolSpec } from '../core/types/tool.ts';
import type { Store } from '../store/index.ts';
import type { AgentSettings } from './agents.ts';
import type { SessionInfo } from './context.ts';
import type { Services, Step } from './step.ts';
export interface StepDefinition {
  run(step: Step): Promise<StepOutcome>;
  /** It runs users' code or a large library, so the session is suspended if the step keeps killing its worker. */
  mayCrash?: true;
  /** The step is a driver's. A sandbox whose turn is to go no further does not start it. */
  acts?: true;
  /** Takes the place of `run` in a sandbox, which may have the events of the session that it imitates. */
  inSandbox?(step: Step, session: Session, recorded: SessionEvent[]): Promise<StepOutcome> | undefined;
}

/** What users' code is run for. A guardrail has no `call`. */
export interface ContextRequest {
  known: SessionInfo['known'];
  markPrivate: ToolContext['markPrivate'];
  call?: { step: Step; id: string; spec: ToolSpec; mayHaveRun: boolean };
}

/** A change to what the rules are told of an agent. The manifest is rebuilt whenever `key` changes. */
export interface Amendment {
  key: unknown;
  /** `own` names the harness's own tools. */
  apply(agent: AgentDescription, own: string[]): AgentDescription;
  /** The code of the tools that `apply` has added to this agent. */
  added?(agent: AgentDescription): Tool[];
}

export interface ToolChoice {
  manifest: Manifest;
  /** What the person has asked. Empty if the turn starts with the outcome of a call. */
  request: string;
  /** The turn's instructions, and the procedures that it has recalled. */
  guidance: string;
}

export interface StepExtension {
  /** By the `kind` that the feature's rules give a command. */
  steps?: Record<string, StepDefinition>;
  /** Pauses or answers a call of a tool that `pauses`: when it is made, when its pause is lifted, and when that lapses. */
  attendCall?(step: Step): Promise<StepOutcome>;
  /** Asked at each PRIME. */
  amend?(
    store: Store,
    settings: AgentSettings,
    profile: Profile,
  ): Amendment | undefined | Promise<Amendment | undefined>;
  /** Asked at each PRIME. The aliases that it gives are recorded as the `tools` that bear on the turn. */
  chooseTools?(step: Step, choice: ToolChoice): Promise<string[] | undefined>;
  /** Further members of what tools and guardrails are given. */
  toolContext?(services: Services, request: ContextRequest): object | undefined;
  /** Why a call that is about to run may not reach these recipients. */
  objectToRecipients?(store: Store, tenant: string, recipients: string[]): Promise<string | undefined>;
}
