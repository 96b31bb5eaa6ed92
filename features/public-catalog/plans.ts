// The terms on which developers use the public catalog.

/** `documentsPerHour` counts different documents. A key that is shown more is suspended for scraping. */
export const PLANS = {
  free: { callsPerMonth: 10_000, callsPerMinute: 60, documentsPerHour: 1000 },
  standard: { callsPerMonth: 1_000_000, callsPerMinute: 600, documentsPerHour: 10_000 },
  enterprise: { callsPerMonth: 20_000_000, callsPerMinute: 6000, documentsPerHour: 50_000 },
} as const;
export type PlanName = keyof typeof PLANS;

export interface Terms {
  plan: PlanName;
  /** These two take the place of the plan's. */
  quota?: number;
  rate?: number;
}

export interface DeveloperKey {
  id: string;
  developer: string;
  plan: PlanName;
  status: 'active' | 'suspended' | 'revoked';
  suspendedFor: 'scraping' | 'enumeration' | null;
  callsPerMonth: number;
  callsPerMinute: number;
  documentsPerHour: number;
  /** Admitted calls by UTC month, such as `2026-01`, and then by tool. */
  usage: Record<string, Record<string, number>>;
  callsThisMonth: number;
  createdAt: string;
}

export interface AuditedCall {
  at: string;
  tool: string;
  args: string;
  outcome: string;
  documents: string[];
}
