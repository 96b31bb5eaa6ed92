import { z } from 'zod';
import { TELEPHONY_EVENTS } from '../../features/telephony/events.ts';
import { AGENT_EVENTS } from './agents.ts';
import { MEDIATION_EVENTS } from './mediation.ts';
import { MODEL_EVENTS } from './models.ts';
import { SESSION_EVENTS } from './session.ts';
import { TOOL_EVENTS } from './tools.ts';
import { TURN_EVENTS } from './turns.ts';

export {
  type ArgumentCheck,
  argumentCheck,
  type Claim,
  claim,
  dryRun,
  effect,
  type PrimedMemory,
} from './fields.ts';

export const EVENT_SCHEMA_VERSION = 1;

export const EVENTS = {
  ...SESSION_EVENTS,
  ...TURN_EVENTS,
  ...MODEL_EVENTS,
  ...TOOL_EVENTS,
  ...MEDIATION_EVENTS,
  ...AGENT_EVENTS,
  ...TELEPHONY_EVENTS,
};

export type EventType = keyof typeof EVENTS;
export type EventData<Type extends EventType> = z.infer<(typeof EVENTS)[Type]['schema']>;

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

const envelope = {
  seq: z.int(),
  at: z.string(),
  source: z.string(),
  hash: z.string(),
  signature: z.string().optional(),
};

const erasedEvent = z.object({
  type: z.enum(Object.keys(EVENTS)),
  data: z.record(z.string(), z.unknown()),
  ...envelope,
  erased: z.literal(true).describe('Its body is gone, so data has only the codes'),
});

export const sessionEvent = z.union([
  erasedEvent,
  ...Object.entries(EVENTS).map(([type, { schema }]) => z.object({ type: z.literal(type), data: schema, ...envelope })),
]) as unknown as z.ZodType<SessionEvent, SessionEvent>;
