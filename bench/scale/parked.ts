import { must } from '../../core/session/state.ts';
import { progress, type Row } from '../report.ts';
import { atMost, clientOf, countSessions, exactly, inPool, type Rig, settle, writeOff } from './rig.ts';
import { megabytes } from './usage.ts';

const INTERVALS = 10;
const AT_ONCE = 48;
const SAMPLE = 50;

export async function parked(rig: Rig): Promise<Row[]> {
  const { workers } = rig.cluster;
  const ids: string[] = [];
  const memory: Row[] = [];
  const started = performance.now();
  for (let interval = 0; interval < INTERVALS; interval++) {
    await inPool(rig.sizes.parked / INTERVALS, AT_ONCE, async (index) =>
      ids.push((await clientOf(rig, index).sessions.create({ input: writeOff(), wait: true })).id),
    );
    const each = workers.map((worker) => megabytes(worker, 'VmRSS'));
    const note = each.map(Math.round).join(', ');
    memory.push({ name: `parked.worker_rss_at_${ids.length}`, value: Math.max(...each), unit: 'MB', note });
    progress(`${ids.length} parked; workers have ${note} MB`);
  }
  const perSecond = ids.length / ((performance.now() - started) / 1000);
  const waiting = await countSessions(rig, 'awaiting_approval', ids);
  const most = (rows: Row[]) => Math.max(...rows.map(({ value }) => value));
  const growth = 100 * (most(memory.slice(INTERVALS / 2)) / most(memory.slice(0, INTERVALS / 2)) - 1);

  const sample = ids.filter((_, index) => index % (ids.length / SAMPLE) === 0);
  await inPool(sample.length, 8, (index) => approve(rig, index, must(sample[index], 'session')));
  await settle(rig);
  const done = await inPool(sample.length, 8, async (index) => {
    const { proposals, sessions } = clientOf(rig, index);
    const sessionId = must(sample[index], 'session');
    const { items } = await proposals.list({ sessionId, status: 'executed' });
    return items.length === 1 && (await sessions.get(sessionId)).reply?.verified;
  });

  return [
    exactly('parked.awaiting_approval', waiting, 'sessions', rig.sizes.parked),
    { name: 'parked.sessions_per_second', value: perSecond, unit: 'sessions/s' },
    ...memory,
    atMost('parked.worker_rss_growth_in_second_half', growth, '%', 10),
    exactly('parked.approved_and_finished', done.filter(Boolean).length, 'sessions', SAMPLE),
  ];
}

export async function approve(rig: Rig, index: number, sessionId: string): Promise<void> {
  const { proposals } = clientOf(rig, index, { role: 'reviewer' });
  const { id, digest } = must((await proposals.list({ sessionId })).items[0], 'proposal');
  await proposals.decide(id, { decision: 'approve', digest });
}
