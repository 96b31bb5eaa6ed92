import { must } from '../../core/session/state.ts';
import type { BridleProcess } from '../cluster/index.ts';
import { historyBytes } from '../overhead/history-size.ts';
import { median, percentile, type Row } from '../report.ts';
import { atMost, audit, clientOf, countSessions, exactly, inPool, type Rig, runOnly, timeTurn } from './rig.ts';
import { cpuMs, megabytes } from './usage.ts';

const MODEL_MS = 2000;
const PAGES = 3;
/** A step is a model call, with the tool call that it makes and its share of starting and ending the turn. */
const STEPS_PER_SESSION = PAGES + 1;
const MEMORY_MB = 1024;

export async function active(rig: Rig): Promise<Row[]> {
  const { workers, apis, temporal, postgres } = rig.cluster;
  await inPool(rig.sizes.active / 5, 32, (index) => timeTurn(clientOf(rig, index), audit(PAGES)));
  const onAll = await keepActive(rig, 'active', workers);

  // The cost of a step is taken from the second run, when the code has been compiled.
  const one = workers.slice(0, 1);
  await runOnly(rig, one);
  const users = Object.entries({ api: apis, worker: one, temporal: [temporal], postgres: [postgres] });
  const cpuBefore = users.map(([, members]) => cpuMs(members));
  const bytesBefore = await databaseBytes(rig);
  const { rows, ids } = await keepActive(rig, 'active_on_one_worker', one);
  const steps = ids.length * STEPS_PER_SESSION;
  const cpu = users.map(([name, members], index) => ({
    name: `step.cpu_in_${name}`,
    value: (cpuMs(members) - must(cpuBefore[index], 'CPU time')) / steps,
    unit: 'ms',
  }));
  const history = await historyBytes(rig.temporal, must(ids.at(-1), 'session'));
  return [
    ...onAll.rows,
    ...rows,
    ...cpu,
    { name: 'step.bytes_in_postgres', value: ((await databaseBytes(rig)) - bytesBefore) / steps, unit: 'bytes' },
    { name: 'step.bytes_in_history', value: history / STEPS_PER_SESSION, unit: 'bytes' },
  ];
}

async function keepActive(rig: Rig, name: string, workers: BridleProcess[]) {
  const callers = rig.sizes.active;
  let mostRunning = 0;
  const watch = setInterval(async () => {
    mostRunning = Math.max(await countSessions(rig, 'running'), mostRunning);
  }, 1000);
  await mostOpenCalls(rig);
  const started = performance.now();
  const turns = await inPool(callers, callers, (index) =>
    timeTurn(clientOf(rig, index), audit(PAGES, MODEL_MS)),
  ).finally(() => clearInterval(watch));
  const seconds = (performance.now() - started) / 1000;
  const times = turns.map(({ ms }) => ms / 1000);
  const note = `the model's share is ${(STEPS_PER_SESSION * MODEL_MS) / 1000} s`;
  const peakOf = (members: BridleProcess[]) => Math.max(...members.map((member) => megabytes(member, 'VmHWM')));
  const rows: Row[] = [
    exactly(`${name}.running_at_once`, mostRunning, 'sessions', callers),
    { name: `${name}.model_calls_at_once`, value: await mostOpenCalls(rig), unit: 'calls' },
    { name: `${name}.steps_per_second`, value: (turns.length * STEPS_PER_SESSION) / seconds, unit: 'steps/s' },
    { name: `${name}.turn_p50`, value: median(times), unit: 's', note },
    { name: `${name}.turn_p95`, value: percentile(times, 0.95), unit: 's' },
    atMost(`${name}.worker_peak_rss`, peakOf(workers), 'MB', MEMORY_MB),
    { name: `${name}.api_peak_rss`, value: peakOf(rig.cluster.apis), unit: 'MB' },
  ];
  return { rows, ids: turns.map(({ id }) => id) };
}

/** Since it was last asked. */
function mostOpenCalls({ model }: Rig): Promise<number> {
  model.send({});
  return model.receive<number>();
}

async function databaseBytes({ database }: Rig): Promise<number> {
  const [row] = await database.query<{ bytes: string }>('select pg_database_size(current_database()) as bytes');
  return Number(row?.bytes);
}
