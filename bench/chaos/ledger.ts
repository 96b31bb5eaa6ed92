// The system at the tools' end. It knows nothing of Bridle's log, and applies whatever it is sent.
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveOutside } from './outside.ts';
import { ACCOUNT_CENTS, EFFECTS, type Effect, type Job } from './workload.ts';

export interface Entry {
  tool: Effect;
  job: string;
  cents: number;
  key: string;
  account?: string;
  /** Of the config that sent it. Release 1 counts on a `currency` for `pay_changing`. */
  release: number;
  currency?: string;
  ref?: string;
  at: number;
}

/** An effect is applied on arrival and answered this much later, so that a fault can come between the two. */
const ANSWER_MS = 150;

export const drawnFrom = (entries: Entry[], account: string) =>
  entries.reduce((sum, entry) => sum + (entry.account === account ? entry.cents : 0), 0);

export async function startLedger(jobs: Job[]) {
  const losing = new Set(jobs.filter(({ losesAnswer }) => losesAnswer).map(({ id }) => id));
  const entries: Entry[] = [];
  /** `check` comes after an intent is committed and before the effect, `apply` after it. Only if it is not idempotent. */
  const moments = new EventEmitter<{ check: [pid: number]; apply: [pid: number] }>();
  const has = (key: string) => entries.some((entry) => entry.key === key);

  const server = await serveOutside<Omit<Entry, 'at'>>(async ({ path, body, pid }, response) => {
    const answer = (value: unknown) => void response.end(JSON.stringify(value));
    if (path === '/find') return answer(has(body.key));
    if (path === '/read') {
      const left = body.account && ACCOUNT_CENTS - drawnFrom(entries, body.account);
      return sleep(ANSWER_MS).then(() => answer({ job: body.job, state: 'open', left }));
    }
    const { idempotent } = EFFECTS[body.tool];
    const moment = path === '/check' ? 'check' : 'apply';
    if (moment === 'apply' && !(idempotent && has(body.key))) entries.push({ ...body, at: Date.now() });
    if (!idempotent) moments.emit(moment, pid);
    await sleep(ANSWER_MS);
    if (moment === 'apply' && losing.delete(body.job))
      return void response.writeHead(504).end('<h1>Gateway Timeout</h1>');
    answer(moment === 'check' || { done: body.job });
  });
  return { ...server, entries, moments, has };
}

export type Ledger = Awaited<ReturnType<typeof startLedger>>;
