import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../values/text.ts';
import { type Cluster, startCluster } from '../cluster/index.ts';
import { progress, type Row } from '../report.ts';
import { type Dice, diceOf } from './dice.ts';
import { readSessions } from './evidence.ts';
import { inflict } from './faults.ts';
import { judge, type Run } from './judge.ts';
import { type Ledger, startLedger } from './ledger.ts';
import { type Provider, startProvider } from './provider.ts';
import { createRequester } from './requests.ts';
import { rowsOf } from './rows.ts';
import { scheduleOf } from './schedule.ts';
import { type Visit, visit } from './visit.ts';
import { AUTO_APPROVED_CENTS, type Script, scriptsOf } from './workload.ts';

interface Options {
  seed: number;
  sessions?: number;
  quick?: boolean;
  /** A folder for the run's record and the processes' logs. */
  keep?: string;
}

const SESSIONS_A_ROUND = 200;
/** After the last fault, a session that takes longer than this is stuck. */
const FINISH_MS = 120_000;
/** For an attempt that a pause has held to reach the ledger. */
const QUIET_MS = 2000;
const CASES_SHOWN = 5;

export async function chaos({ seed, quick, sessions = quick ? 100 : 1000, keep }: Options): Promise<Row[]> {
  if (!Number.isSafeInteger(seed)) throw new Error('--seed must be a whole number.');
  if (!Number.isSafeInteger(sessions) || sessions < 1) throw new Error('--sessions must be a whole number above 0.');
  const dice = diceOf(seed);
  const scripts = scriptsOf(dice, sessions);
  const jobs = scripts.flatMap((script) => script.jobs);
  const ledger = await startLedger(jobs);
  const provider = await startProvider(dice, jobs);
  progress(`Seed ${seed}: starting the cluster`);
  const cluster = await startCluster({
    config: join(import.meta.dirname, 'bridle.config.mjs'),
    apis: 2,
    workers: quick ? 2 : 3,
    env: {
      CHAOS_LEDGER_URL: ledger.url,
      CHAOS_MODEL_URL: provider.url,
      CHAOS_AUTO_APPROVED_CENTS: String(AUTO_APPROVED_CENTS),
    },
  });
  try {
    const run = await play(dice, scripts, cluster, ledger, provider);
    const violations = judge(run);
    for (const [kind, cases] of Object.entries(violations)) {
      for (const each of cases.slice(0, CASES_SHOWN)) progress(`${kind}: ${each}`);
    }
    if (keep) await save(keep, run, cluster);
    return rowsOf(run, provider.injected, violations);
  } finally {
    await cluster.stop();
    ledger.close();
    provider.close();
  }
}

/** Sessions arrive evenly for as long as the schedule lasts, whatever is down. */
async function play(dice: Dice, scripts: Script[], cluster: Cluster, ledger: Ledger, provider: Provider): Promise<Run> {
  const schedule = scheduleOf(dice, Math.ceil(scripts.length / SESSIONS_A_ROUND));
  const urls = cluster.apis.map(({ url }) => url);
  const over = new AbortController();
  const { misses, as } = createRequester(urls, over.signal);
  const keys = cluster.keys();
  const inflicted = inflict(schedule.faults, { cluster, ledger, provider, misses });
  const quiet = inflicted.then(() => sleep(QUIET_MS));
  const desk = {
    operator: as(keys.operator),
    reviewer: as(keys.reviewer),
    lookUp: (key: string) => quiet.then(() => ledger.has(key)),
  };
  const visits = scripts.map((script): Visit => ({ script, accepted: [], approvedAt: {} }));
  const visiting = visits.map(async (record, index) => {
    await sleep((index / visits.length) * schedule.durationMs);
    await visit(record, desk).catch((error) => {
      record.error = messageOf(error);
    });
  });

  try {
    await quiet;
    progress('The faults are over: waiting for the sessions');
    await Promise.race([Promise.all(visiting), sleep(FINISH_MS, undefined, { ref: false })]);
  } finally {
    over.abort(new Error('It did not finish in time'));
  }
  await Promise.all(visiting);
  const { faults, crashed } = await inflicted;
  crashed.push(...[...cluster.apis, ...cluster.workers].filter((each) => !each.isRunning()).map(({ name }) => name));
  progress('Reading and replaying every session');
  const sessions = await readSessions(createRequester(urls, AbortSignal.timeout(FINISH_MS)).as(keys.auditor));
  return { visits, entries: ledger.entries, sessions, faults, misses, crashed };
}

async function save(folder: string, run: Run, { apis, workers }: Cluster): Promise<void> {
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'run.json'), JSON.stringify(run));
  for (const { name, log } of [...apis, ...workers]) await writeFile(join(folder, `${name}.log`), log());
}
