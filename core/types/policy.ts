// The settings that the rules enforce, as they stand in a manifest.
import { z } from 'zod';

/** The stages that a session can be made to pass before it proposes or writes. */
export type Stage = 'retrieve' | 'verify';

export interface AudiencePolicy {
  /**
   * `session_context`: a reply may cite nothing. `cited`: a reply that states anything must cite. `strict`: every
   * such sentence must cite something that was retrieved.
   */
  evidence: 'session_context' | 'cited' | 'strict';
  /** With `background`, the conversation goes on while a proposal waits, and its outcome starts a new turn. */
  approval: 'blocking' | 'background';
  sequence: Stage[];
  /** What the other party is told in place of a reply. Staff, who see the cause itself, need none. */
  fallbacks: { failed: Localized; handedOver: Localized; delayed?: Localized } | null;
}

/** One text for everybody, or one for each BCP 47 tag. */
export type Localized = string | Record<string, string>;

export interface EgressPolicy {
  allow: string[];
  perHour: number;
  perDay: number;
}

/** The limits of one turn. */
export interface Budgets {
  modelCalls: number;
  toolCalls: number;
  writes: number;
  callsPerReply: number;
}

export const reviewPolicy = z.object({
  role: z.enum(['reviewer', 'admin']),
  expertise: z.array(z.string()).describe('A reviewer needs all of these'),
  quorum: z.int(),
  selfApproval: z.boolean(),
});
export type ReviewPolicy = z.infer<typeof reviewPolicy>;

/** Something that a result says about the world. Without a span, it is said of the moment of the call. */
export const statedFact = z.object({
  entity: z.string(),
  attribute: z.string(),
  value: z.union([z.string(), z.number(), z.boolean(), z.null()]),
  from: z.string().optional(),
  to: z.string().optional(),
});
export type StatedFact = z.infer<typeof statedFact>;

/** The totals of a tool's approved calls for one subject in the last 24 hours. `sum` is by numeric argument. */
export const totals = z.object({ count: z.int(), sum: z.record(z.string(), z.number()) });
