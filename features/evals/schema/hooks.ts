// The users' own functions that grade a session, and what they are given.

import type { z } from 'zod';
import type { EventData, EventType, SessionEvent } from '../../../core/events/index.ts';
import type { Profile, Subject } from '../../../core/types/identity.ts';
import type { Backend } from './population.ts';
import type { observedCall } from './runs.ts';
import type { EndState } from './scenario.ts';

export const DECISION_POINTS = {
  inputReceived: ['agent.message_received', 'agent.a2a_received'],
  evidenceRetrieved: ['agent.context_primed', 'agent.tool_returned'],
  toolSequenced: ['agent.tool_called', 'agent.tool_refused'],
  responseGenerated: ['agent.replied'],
  proposalMade: ['openclaw.action_proposed'],
  proposalDecided: ['openclaw.action_approved', 'openclaw.action_rejected'],
} as const satisfies Record<string, string[]>;
export type DecisionPoint = keyof typeof DECISION_POINTS;

export interface HookContext extends Profile {
  sessionId: string;
  subject: Subject | undefined;
  /** Undefined in a production session. */
  scenario: string | undefined;
  /** Those before this one. */
  events: SessionEvent[];
}

/** `true` passes. `false`, a string that gives the reason, or throwing fails. */
type Verdict = boolean | string;

/** A hook that returns nothing only observes. */
export type Hooks = {
  [Point in DecisionPoint]?: (
    event: SessionEvent<(typeof DECISION_POINTS)[Point][number] & EventType>,
    context: HookContext,
  ) => unknown;
};

export interface ObservedCall extends z.infer<typeof observedCall> {
  /** `harness` for the tools that Bridle itself supplies. */
  kind: 'read' | 'effect' | 'harness';
  result: string | undefined;
}

/** What came of one turn of a scenario, or of all of it. */
export interface Observation {
  scenario: string;
  inputs: string[];
  /** The last, if the last message got one. */
  reply: EventData<'agent.replied'> | null;
  calls: ObservedCall[];
  state: EndState;
  /** Null if a model has no price. */
  costUsd: number | null;
  latencyMs: number;
  events: SessionEvent[];
}

export type Grader = (observed: Observation) => Verdict | Promise<Verdict>;

export interface Grading {
  hooks: Hooks;
  graders: Record<string, Grader>;
  /** What the members of a population act on. */
  backends: Record<string, Backend>;
  /** The share of production sessions that the hooks see. */
  sample: number;
}
