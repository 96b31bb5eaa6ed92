import { z } from 'zod';
import { jsonObject } from './json.ts';

export const role = z.enum(['operator', 'reviewer', 'auditor', 'admin']);
export type Role = z.infer<typeof role>;

/** The tenant of the keys that a new installation starts with. */
export const DEFAULT_TENANT = 'default';

/** Whoever presented a key. */
export interface Actor {
  tenant: string;
  id: string;
  role: Role;
  /** Tags that proposals are routed by. */
  expertise?: string[];
  /** Selects the tenant's per-role configuration. Without one, `role` does. */
  workRole?: string;
}

export const audience = z.enum(['operator', 'customer', 'tier_0_public', 'federal', 'partner', 'a2a']);
export type Audience = z.infer<typeof audience>;

/** The audiences whose sessions act for a tenant. The others see only public data. */
export const tenantAudience = audience.extract(['operator', 'customer', 'federal']);
export type TenantAudience = z.infer<typeof tenantAudience>;

/** All that decides which tools, rules and instructions a session has. */
export interface Profile {
  tenant: string;
  agent: string;
  audience: TenantAudience;
  workRole: string;
}

export const entryChannel = z.enum(['web', 'mobile', 'voice', 'sms', 'email', 'webhook', 'a2a']);

/** The customer that a session is about. The caller's backend sets it; the model cannot. */
export const subject = z.object({ id: z.string().min(1).max(200) }).catchall(jsonObject.valueType);
export type Subject = z.infer<typeof subject>;

/** Every read and write of a session names its tenant too. */
export interface SessionRef {
  tenant: string;
  id: string;
}
