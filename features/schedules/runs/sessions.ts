// Opens and abandons the session of a firing. Each of these is safe to repeat.
import { requireModels } from '../../../activities/agents.ts';
import { type Identity, openSession } from '../../../activities/open-session.ts';
import { message } from '../../../api/sessions.ts';
import { tenantPolicyOf } from '../../../config/tenant-policy.ts';
import { type Draft, FROM_API, HARNESS_ACTOR } from '../../../core/events/index.ts';
import type { SessionRef } from '../../../core/types/identity.ts';
import { momentOf } from '../../../core/types/moment.ts';
import { ifErased, LATEST } from '../../../store/journal.ts';
import type { WorkServices } from '../../feature.ts';
import type { Firing } from '../contract.ts';
import type { Abandonment } from '../events.ts';
import type { Schedule } from '../options.ts';
import { runOf } from '../rules.ts';
import { runKey } from './store.ts';

const actorOf = ({ name }: Firing) => `schedule:${name}`;

async function open(
  { store, settings }: WorkServices,
  firing: Firing,
  about: Partial<Identity>,
  facts: (session: SessionRef) => Draft[],
): Promise<SessionRef> {
  const { tenant, name, scheduledFor, workflowId } = firing;
  const identity: Identity = {
    ...{ actor: actorOf(firing), routeId: `schedule/${name}`, entryChannel: 'schedule' },
    ...{ agent: '', audience: 'operator', workRole: 'operator', dataPlanes: [], subject: null, metadata: {} },
    ...{ parentSessionId: null, previousSessionId: null, correlationId: null },
    ...about,
  };
  const opener = { store, idleTimeoutMs: settings.idleTimeoutMs, policies: () => tenantPolicyOf(settings, tenant) };
  const { session } = await openSession(opener, tenant, identity, runKey(name, scheduledFor), (ref) => [
    { type: 'schedule.fired', data: { schedule: name, scheduledFor, workflowId } },
    ...facts(ref),
  ]);
  return session;
}

export function openRun(services: WorkServices, schedule: Schedule, firing: Firing): Promise<SessionRef> {
  const { tenant, name, agent, audience, workRole, timeZone, budget, subject = null, metadata = {} } = schedule;
  const { scheduledFor } = firing;
  const { dataPlanes } = requireModels(services.agents({ tenant, agent, audience, workRole }));
  // As part of the message, the time is evidence that a reply can rest on.
  const { local } = momentOf(new Date(scheduledFor), timeZone);
  const text = `${schedule.message}\n\n(This run was scheduled for ${local}, ${timeZone}.)`;
  const context = { ...schedule.context, schedule: name, scheduledFor };
  const about = { agent, audience, workRole, dataPlanes, timeZone, budget, subject, metadata };
  return open(services, firing, about, (ref) => [message(ref, 1, actorOf(firing), { text, context })]);
}

const givingUp = (reason: Abandonment, cause?: string): Draft[] => [
  { type: 'schedule.run_abandoned', data: { reason, cause } },
  { type: 'agent.session.close_requested', data: { actor: HARNESS_ACTOR, reason: 'requested' } },
];

/** A firing that cannot start gets a closed session with no turn, so that it is listed and announced as any run is. */
export function recordNotStarted(
  services: WorkServices,
  schedule: Schedule | undefined,
  firing: Firing,
  cause: 'not_configured' | 'overloaded' | 'too_late' | 'temporal_down',
): Promise<SessionRef> {
  return open(services, firing, { agent: schedule?.agent ?? '' }, () => givingUp('not_started', cause));
}

export function abandonRun({ store }: WorkServices, ref: SessionRef, reason: Abandonment): Promise<void> {
  return store.journal
    .withSession(ref, LATEST, async (session, append) => {
      if (!runOf(session).isOver && !session.closing) await append(FROM_API, givingUp(reason));
    })
    .catch(ifErased(() => {}));
}
