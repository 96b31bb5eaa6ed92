import { z } from 'zod';
import { jsonObject } from '../../values/json.ts';

export const role = z.enum(['operator', 'reviewer', 'auditor', 'admin']);
export type Role = z.infer<typeof role>;

/** The roles of staff, those of other agents' keys, and that of a system which passes on reviewers' decisions. */
export const keyRole = z.enum([...role.options, 'peer', 'partner', 'integration']);
export type KeyRole = z.infer<typeof keyRole>;

export { DEFAULT_TENANT } from './tenant.ts';

/** The actor of a webhook's deliveries is this prefix and the webhook's name. */
export const WEBHOOK_ACTOR_PREFIX = 'webhook:';

/** Whoever presented a key. */
export interface Actor {
  tenant: string;
  id: string;
  role: KeyRole;
  /** Tags that proposals are routed by. */
  expertise?: string[];
  /** Selects the tenant's per-role configuration. Without one, `role` does. */
  workRole?: string;
}

export const audience = z.enum(['operator', 'customer', 'tier_0_public', 'federal', 'partner', 'a2a']);
export type Audience = z.infer<typeof audience>;

/** The audiences of the sessions that a tenant starts. */
export const tenantAudience = audience.extract(['operator', 'customer', 'federal']);
export type TenantAudience = z.infer<typeof tenantAudience>;

/** Those, and the audiences of the sessions that other agents start. */
export const sessionAudience = audience.extract([...tenantAudience.options, 'a2a', 'partner']);
export type SessionAudience = z.infer<typeof sessionAudience>;

/** All that decides which tools, rules and instructions a session has. */
export interface Profile {
  tenant: string;
  agent: string;
  audience: SessionAudience;
  workRole: string;
  /** The only tools that a child session may have. */
  childTools?: string[];
  variant?: Variant;
}

/** What one session has in place of its agent's own model or instructions. */
export const variant = z.object({ model: z.string().optional(), instructions: z.string().optional() });
export type Variant = z.infer<typeof variant>;

export const forkPoint = z.object({ sessionId: z.string(), seq: z.int() });

export const entryChannel = z.enum(['web', 'mobile', 'voice', 'sms', 'email', 'webhook', 'a2a', 'mcp', 'schedule']);

/** The customer that a session is about. The caller's backend sets it; the model cannot. */
export const subject = z.object({ id: z.string().min(1).max(200) }).catchall(jsonObject.valueType);
export type Subject = z.infer<typeof subject>;

/** Every read and write of a session names its tenant too. */
export interface SessionRef {
  tenant: string;
  id: string;
}

export const credentialName = z.string().regex(/^[A-Za-z][\w.-]{0,63}$/, 'expected up to 64 letters, digits and _ . -');
