export interface Finding {
  check: string;
  /** A `note` needs no action, or none yet. */
  status: 'ok' | 'note' | 'failed';
  detail: string;
  fix?: string;
}

export type Result = Omit<Finding, 'check'>;

export const ok = (detail: string): Result => ({ status: 'ok', detail });
export const note = (detail: string, fix?: string): Result => ({ status: 'note', detail, fix });
export const failed = (detail: string, fix?: string): Result => ({ status: 'failed', detail, fix });
