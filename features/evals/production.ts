// Grades production turns after they have ended. A session never waits for this, and nothing here can change one.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Services } from '../../activities/step.ts';
import { ofType } from '../../core/events/index.ts';
import { errorFields } from '../../core/logger.ts';
import { readEvents } from '../../store/event-log.ts';
import type { DueGrade } from './grade-store.ts';
import { createGradeQueue } from './grade-store.ts';
import { conflictChecks, hookChecks } from './hooks.ts';
import { bundlesOf } from './observe.ts';
import { isSampled } from './queue.ts';
import type { Grading } from './schema/hooks.ts';
import type { Grade } from './schema/runs.ts';

const POLL_MS = 1000;
const AT_ONCE = 8;

/** Covers the events since the turn before. Undefined if nothing gave a verdict on them. */
async function gradeOf({ store }: Services, grading: Grading, due: DueGrade): Promise<Grade | undefined> {
  const { tenant, sessionId, seq } = due;
  const events = (await readEvents(store.scope(tenant), sessionId, 0, seq)).map(({ event }) => event);
  const [first, last] = [events[0], events.at(-1)];
  if (first?.type !== 'agent.session.requested' || !last || events.some(({ erased }) => erased)) return undefined;
  const { agent, audience, workRole, subject } = first.data;
  const after = ofType(events.slice(0, -1), 'agent.turn.completed').at(-1)?.seq ?? 0;
  const about = { tenant, agent, audience, workRole, sessionId, subject: subject ?? undefined, scenario: undefined };
  const suppressed = conflictChecks(events, { after });
  const hooked = isSampled(grading, sessionId) ? await hookChecks(grading.hooks, about, events, after) : [];
  const checks = [...suppressed, ...hooked];
  if (checks.length === 0) return undefined;
  const primed = ofType(events, 'agent.context_primed').slice(-1);
  const manifests = await store.manifests.namedIn(tenant, primed);
  const bundles = primed.flatMap(({ data }) =>
    bundlesOf({ rulebook: store.rulebook, manifest: manifests(data.manifestId) }),
  );
  const passed = checks.every((check) => check.passed);
  return { sessionId, seq, at: last.at, agent, bundles, passed, suppressedConflict: suppressed.length > 0, checks };
}

/** Returns the function that stops it, once the turns in hand are graded. */
export function startGrading(services: Services, grading: Grading): () => Promise<void> {
  const grades = createGradeQueue(services.store.database);
  const stopping = new AbortController();
  const warn = (error: unknown) => services.logger.warn(errorFields(error), 'Could not grade a turn');
  const grade = async (due: DueGrade) => grades.settle(due, await gradeOf(services, grading, due));

  async function loop(): Promise<void> {
    while (!stopping.signal.aborted) {
      const due = (await grades.claim(AT_ONCE).catch(warn)) ?? [];
      await Promise.all(due.map((each) => grade(each).catch(warn)));
      if (due.length < AT_ONCE) await sleep(POLL_MS, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }
  const running = loop();
  return () => {
    stopping.abort();
    return running;
  };
}
