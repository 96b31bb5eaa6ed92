import type { z } from 'zod';
import { AGENT_EVENTS } from './agents.ts';
import { MEDIATION_EVENTS } from './mediation.ts';
import { MODEL_EVENTS } from './models.ts';
import { SESSION_EVENTS } from './session.ts';
import { TOOL_EVENTS } from './tools.ts';
import { TURN_EVENTS } from './turns.ts';

export const KERNEL_EVENTS = {
  ...SESSION_EVENTS,
  ...TURN_EVENTS,
  ...MODEL_EVENTS,
  ...TOOL_EVENTS,
  ...MEDIATION_EVENTS,
  ...AGENT_EVENTS,
};
export type KernelEvents = typeof KERNEL_EVENTS;

/** A feature adds its events here, with `declare module`. */
export interface EventTable extends KernelEvents {}

export type EventType = keyof EventTable;
export type EventData<Type extends EventType> = z.infer<EventTable[Type]['schema']>;

/** An event before it has a place in the log. */
export type Draft<Type extends EventType = EventType> = { [T in Type]: { type: T; data: EventData<T> } }[Type];

export type SessionEvent<Type extends EventType = EventType> = Draft<Type> & {
  seq: number;
  at: string;
  /**
   * `api`, or the id of the step that committed it, for a fact from outside. `rule` for an event that the rules
   * derive from the facts, and that a replay derives again.
   */
  source: string;
  hash: string;
  /** The hash of the rules file that wrote this commit and later ones. Set only on a fact, when the rules change. */
  rules?: string;
  signature?: string;
  /** Its body is gone, so `data` has only the codes. */
  erased?: true;
};

export const FROM_API = 'api';
export const FROM_RULE = 'rule';

/** The actor of a decision that a rule made. */
export const POLICY_ACTOR = 'bridle:policy';
export const HARNESS_ACTOR = 'bridle:harness';
/** The actor of what a session's subject does directly. */
export const SUBJECT_ACTOR = 'bridle:subject';

export const ofType = <Type extends SessionEvent['type']>(events: SessionEvent[], ...types: Type[]) =>
  events.filter((event) => types.includes(event.type as Type)) as SessionEvent<Type>[];
