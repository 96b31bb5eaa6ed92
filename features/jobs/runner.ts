// Moves jobs on: notes what their sessions have come to, and opens those of the next rows.
import type { ApiServices } from '../../api/context.ts';
import { isOverloaded } from '../../api/load-limit.ts';
import { startSession } from '../../api/sessions.ts';
import { FROM_API, HARNESS_ACTOR } from '../../core/events/index.ts';
import { errorFields } from '../../core/logger.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { ifErased, LATEST } from '../../store/journal.ts';
import { sessionWithRequestKey } from '../../store/listings.ts';
import { wakeOnCommits } from '../../store/wake-ups.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import type { RowMessage } from './messages.ts';
import * as queue from './queue.ts';
import { ERASED, type Standing, standingOf } from './standing.ts';

/** Finds what no commit announces: another process's job, a child that waits, and room after an overload. */
const SWEEP_MS = 3000;
/** From this status on, the same request may succeed later. */
const TOO_MANY_REQUESTS = 429;

export interface Runner {
  /** Brings one job up to date now. */
  advance(id: string): Promise<void>;
  stop(): Promise<void>;
}

/** Opening a row is one more way in, so the processes that serve the API do it, and it passes the same limits. */
export function startRunner(services: ApiServices): Runner {
  const { store, tenants, logger } = services;
  const warn = (error: unknown) => logger.warn(errorFields(error), 'Could not move a job on; will retry');
  /** While there is no job, other sessions' commits cost no query. */
  let mayHaveJobs = true;

  async function look(sessionIds: string[] | null): Promise<void> {
    if (sessionIds && !mayHaveJobs) return;
    mayHaveJobs = false;
    const jobs = (await queue.openJobs(store.database)).filter(({ tenant }) => tenants.has(tenant));
    mayHaveJobs ||= jobs.length > 0;
    await settleAll(jobs.map((job) => advance(services, job, sessionIds)));
  }

  const wakeUps = wakeOnCommits(store.changes, look, warn);
  const sweeps = setInterval(wakeUps.wake, SWEEP_MS).unref();
  return {
    async advance(id) {
      mayHaveJobs = true;
      const [job] = await queue.openJobs(store.database, id);
      if (job) await advance(services, job, null);
    },
    stop() {
      clearInterval(sweeps);
      return wakeUps.stop();
    },
  };
}

/** Rejects only once all have ended, so that nothing is still under way when the runner stops. */
async function settleAll(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}

async function advance(services: ApiServices, job: queue.OpenJob, sessionIds: string[] | null): Promise<void> {
  const { tenant, id, cancelled } = job;
  const { journal } = services.store;
  const scope = services.store.scope(tenant);
  if (cancelled && !sessionIds)
    for (const each of await queue.cancelRows(scope, id)) await close(services, { tenant, id: each });
  const stale = await queue.staleRows(scope, id, sessionIds);
  if (sessionIds && stale.length === 0) return;
  for (const row of stale)
    await queue.recordStanding(scope, id, row, await standingOf(journal, { tenant, id: row.sessionId }, cancelled));
  await fillPlaces(services, job);
  await queue.finishIfOver(scope, job);
}

/** Goes on while rows end as they are opened, since no commit will announce those. */
async function fillPlaces(services: ApiServices, job: queue.OpenJob): Promise<void> {
  const scope = services.store.scope(job.tenant);
  for (let hasRoom = true; hasRoom && !services.closing.aborted; ) {
    hasRoom = false;
    await queue.claimRows(scope, job.id);
    const opening = (await queue.unopenedRows(scope, job.id)).map(async (row) => {
      const opened = await open(services, job, row);
      if (opened) await queue.recordOpening(scope, job.id, row, opened);
      hasRoom ||= typeof opened === 'object';
    });
    await settleAll(opening);
  }
}

/** Gives the attempt's one session, however often it is called; or why it gets none; or nothing, if it is to wait. */
async function open(
  services: ApiServices,
  { tenant, id, terms }: queue.OpenJob,
  { number, attempt, message }: queue.Attempt & { message: RowMessage | null },
): Promise<string | Standing | undefined> {
  const key = digestOf(['job', id, number, attempt]);
  const earlier = () => sessionWithRequestKey(services.store.scope(tenant), key);
  if (!message) return (await earlier()) ?? ERASED;
  const caller = { actor: terms.actor, request: { key, digest: key } };
  try {
    const asked = { ...terms.shared, ...message, correlationId: `${id}/${number}`, pool: id };
    return (await startSession(services, caller, asked)).session.id;
  } catch (error) {
    if (isOverloaded(error)) return undefined;
    if (!(error instanceof BridleError) || error.status >= TOO_MANY_REQUESTS) throw error;
    return (await earlier()) ?? { state: 'failed', outcome: 'not_started', reason: error.code };
  }
}

function close({ store }: ApiServices, ref: SessionRef): Promise<void> {
  return store.journal
    .withSession(ref, LATEST, async ({ closing }, append) => {
      const data = { actor: HARNESS_ACTOR, reason: 'requested' } as const;
      if (!closing) await append(FROM_API, { type: 'agent.session.close_requested', data });
    })
    .catch(ifErased(() => {}));
}
