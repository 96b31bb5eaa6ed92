// What webhooks announce, and how the API shows their deliveries.
import { z } from 'zod';
import type { EventType } from '../../core/events/index.ts';
import { positionQuery } from '../../resources/requests.ts';

const OF_KERNEL = [
  'openclaw.action_held',
  'openclaw.action_reminded',
  'openclaw.action_escalated',
  'openclaw.action_confirmed',
  'openclaw.action_endorsed',
  'openclaw.action_approved',
  'openclaw.action_rejected',
  'openclaw.action_expired',
  'openclaw.action_withdrawn',
  'openclaw.action_executed',
  'openclaw.action_failed',
  'openclaw.action_undone',
  'agent.replied',
  'agent.fallback_sent',
  'agent.person_replied',
  'agent.model_waiting',
  'agent.call_paused',
  'agent.model_dead_lettered',
  'agent.tool_dead_lettered',
  'agent.dead_letter_resolved',
  'agent.escalated',
  'agent.taken_over',
  'agent.handed_back',
  'agent.budget_alert',
  'agent.budget_exhausted',
] as const satisfies EventType[];

/** Those of features are not checked against `EventType`, as a build may lack the feature. */
export const webhookEvent = z.enum([...OF_KERNEL, 'schedule.run_failed']);

const status = z.enum(['pending', 'failed']);

export const webhookDelivery = z.object({
  id: z.string().describe('Its webhook-id header, the same for every attempt'),
  origin: z.string().describe('Of the endpoint. The rest of a URL may be a secret'),
  endpoint: z.string().describe("The start of the SHA-256 of the endpoint's URL"),
  type: webhookEvent,
  sessionId: z.string(),
  seq: z.int(),
  status,
  attempts: z.int(),
  lastError: z.string().nullable(),
  createdAt: z.string(),
  nextAttemptAt: z.string().nullable(),
});
export type WebhookDelivery = z.infer<typeof webhookDelivery>;

export const webhookDeliveryQuery = positionQuery.extend({ status: status.optional() });
export type WebhookDeliveryQuery = z.input<typeof webhookDeliveryQuery>;
