import type { Database } from '../../store/database.ts';
import { sha256 } from '../../values/digest.ts';

export type Verdict = 'admitted' | 'revoked' | 'suspended' | 'quota_exceeded' | 'rate_limited';

export interface Counted {
  callId: string;
  verdict: Verdict;
  retryAfterSeconds: number | null;
}

/** The public process's side of keys, metering and audit. All of its state is in the database. */
export function createMeter(database: Database) {
  return {
    /** Undefined if there is no such key. */
    async count(key: string, call: { tool: string; args: string; meteredAs: string }): Promise<Counted | undefined> {
      const [counted] = await database.query<Counted>(
        'select call_id as "callId", verdict, retry_after as "retryAfterSeconds" from bridle.public_admit($1, $2, $3, $4)',
        [sha256(key), call.tool, call.args, call.meteredAs],
      );
      return counted;
    },

    /** Unless the key is still active after this, the answer must be withheld. */
    async settle(callId: string, end: { outcome: string; documents: string[]; probe: string | null }) {
      const [row] = await database.query<{ status: 'active' | 'revoked' | 'suspended' }>(
        'select bridle.public_settle($1, $2, $3, $4) as status',
        [callId, end.outcome, end.documents, end.probe],
      );
      return row?.status ?? 'revoked';
    },

    /** Deletes the audit records that have outlived their retention. */
    prune: () => database.query('select bridle.public_prune()'),
  };
}

export type Meter = ReturnType<typeof createMeter>;
