import { ApiError } from '../../client/index.ts';
import { must } from '../../core/session/state.ts';
import { median, type Row } from '../report.ts';
import { approve } from './parked.ts';
import { audit, clientOf, countSessions, exactly, inPool, type Rig, settle, writeOff } from './rig.ts';

/** Three times the limit, as fast as the API answers, from callers that do not wait when they are told to. */
export async function overload(rig: Rig): Promise<Row[]> {
  const { sessions } = clientOf(rig, 0);
  const toApprove = await sessions.create({ input: writeOff(), wait: true });
  const toStop = await sessions.create({ input: writeOff(), wait: true });
  const before = await countSessions(rig, null);
  const essentials = [
    () => approve(rig, 1, toApprove.id),
    () => sessions.stop(toStop.id),
    () => sessions.get(toApprove.id),
    ...rig.cluster.apis.map(
      ({ url }) =>
        async () =>
          must((await fetch(`${url}/readyz`)).ok || null, 'readiness'),
    ),
  ];

  const accepted: string[] = [];
  const refusals: { ms: number; error: ApiError }[] = [];
  let meanwhile: Promise<PromiseSettledResult<unknown>[]> | undefined;
  await inPool(3 * rig.sizes.running, 32, async (index) => {
    const started = performance.now();
    try {
      accepted.push((await clientOf(rig, index).sessions.create({ input: audit(1, 2000) })).id);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      refusals.push({ ms: performance.now() - started, error });
      meanwhile ??= Promise.allSettled(essentials.map((request) => request()));
    }
  });
  const served = (await meanwhile)?.filter(({ status }) => status === 'fulfilled') ?? [];
  await settle(rig);

  const proper = refusals.filter(
    ({ error }) => error.status === 429 && error.code === 'overloaded' && error.retryAfterMs,
  );
  const replies = await inPool(accepted.length, 8, (index) => sessions.get(must(accepted[index], 'session')));
  const stray = (await countSessions(rig, null)) - before - accepted.length;
  return [
    { name: 'overload.accepted', value: accepted.length, unit: 'sessions', note: `the limit is ${rig.sizes.running}` },
    exactly('overload.refused_with_429_and_retry_after', proper.length, 'requests', Math.max(refusals.length, 1)),
    { name: 'overload.refusal_p50', value: median(refusals.map(({ ms }) => ms)), unit: 'ms' },
    exactly('overload.refused_but_stored', stray, 'sessions', 0),
    exactly('overload.accepted_but_unanswered', replies.filter(({ reply }) => !reply?.verified).length, 'sessions', 0),
    exactly('overload.approval_stop_read_and_probes_served', served.length, 'requests', essentials.length),
  ];
}
