import { z } from 'zod';
import { jsonObject } from './json.ts';

export const role = z.enum(['operator', 'reviewer', 'auditor', 'admin']);
export type Role = z.infer<typeof role>;

/** Whoever presented a key. */
export interface Actor {
  tenant: string;
  id: string;
  role: Role;
}

export const audience = z.enum(['operator', 'customer', 'tier_0_public', 'federal', 'partner', 'a2a']);
export type Audience = z.infer<typeof audience>;

export const entryChannel = z.enum(['web', 'mobile', 'voice', 'sms', 'email', 'webhook', 'a2a']);

/** The customer that a session is about. The caller's backend sets it; the model cannot. */
export const subject = z.object({ id: z.string().min(1).max(200) }).catchall(jsonObject.valueType);
export type Subject = z.infer<typeof subject>;

/** Every read and write of a session names its tenant too. */
export interface SessionRef {
  tenant: string;
  id: string;
}
