// When a run is over, and whether it failed. As rules decide that, it is announced in the commit that makes it so.
import type { EventData } from '../../core/events/index.ts';
import { statusOf } from '../../core/rules/plan.ts';
import { type Consequences, type FeatureRules, slice } from '../../core/session/rulebook.ts';
import type { Session } from '../../core/session/state.ts';
import { turnsOfFirstTask } from '../../core/session/views.ts';
import { EVENTS, stall } from './events.ts';

interface Run {
  fired?: EventData<'schedule.fired'>;
  abandoned?: EventData<'schedule.run_abandoned'>;
  /** The stall that has been announced, until a person acts on it. */
  announced?: string;
  isOver?: true;
}

export const runOf = slice<Run>('schedules', () => ({}));

type End = Pick<EventData<'schedule.run_ended'>, 'outcome' | 'cause'>;

/** A run is the turns of its task, and the calls that go on in the background. */
function endOf(session: Session): End | undefined {
  const { abandoned } = runOf(session);
  const { background, closing } = session;
  const turns = turnsOfFirstTask(session);
  const isAtRest = background.every(({ status }) => closing && status === 'settled');
  if (!isAtRest || turns.some(({ end }) => !end)) return undefined;
  if (abandoned) return { outcome: abandoned.reason, cause: abandoned.cause };
  for (const { end, reply } of turns) {
    if (end && end.outcome !== 'replied') return { outcome: end.outcome, cause: end.failure ?? end.cutShort?.limit };
    if (!reply?.verified) return { outcome: 'unverified' };
  }
  return turns.length === 0 ? undefined : { outcome: background.length > 0 ? 'stopped' : 'succeeded' };
}

function* assess(session: Session): Consequences {
  const { fired, isOver, announced } = runOf(session);
  if (!fired || isOver) return;
  const run = { schedule: fired.schedule, scheduledFor: fired.scheduledFor };
  const end = endOf(session);
  if (end) {
    const { outcome: reason, cause } = end;
    if (reason !== 'succeeded') yield { type: 'schedule.run_failed', data: { ...run, reason, cause, isOver: true } };
    return yield { type: 'schedule.run_ended', data: { ...run, ...end } };
  }
  const reason = stall.options.find((each) => each === statusOf(session));
  if (!reason || reason === announced) return;
  const cause = reason === 'suspended' ? session.suspendReason : undefined;
  yield { type: 'schedule.run_failed', data: { ...run, reason, cause, isOver: false } };
}

/** Once nothing is left for a person, the next stall is news again. */
function noteRelief(session: Session): void {
  const run = runOf(session);
  if (run.announced && statusOf(session) !== run.announced) run.announced = undefined;
}

export const rules: FeatureRules = {
  events: EVENTS,
  folds: {
    'schedule.fired'(session, { data }) {
      runOf(session).fired = data;
    },
    'schedule.run_abandoned'(session, { data }) {
      runOf(session).abandoned = data;
    },
    'schedule.run_failed'(session, { data }) {
      runOf(session).announced = data.reason;
    },
    'schedule.run_ended'(session) {
      runOf(session).isOver = true;
    },
    'agent.session.resumed': noteRelief,
    'agent.dead_letter_resolved': noteRelief,
    'agent.handed_back': noteRelief,
  },
  progress: assess,
  // The kernel derives these after `progress`.
  *react(session, { type }) {
    if (type === 'agent.turn.completed' || (type === 'agent.tool_cancelled' && session.closing)) yield* assess(session);
  },
};
