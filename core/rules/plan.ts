import type { Command, Plan, SessionStatus } from '../loop.ts';
import { dueQuestion } from '../prompt/judge-request.ts';
import type { Call } from '../session/call.ts';
import { isDelegated, owesReport } from '../session/children.ts';
import { preparationOf } from '../session/driver.ts';
import { manifestOf, must, proposalOf, type Session, specOf } from '../session/state.ts';
import type { Turn } from '../session/turn.ts';
import { announcementsOf } from './overdue.ts';
import { choiceOf } from './routing.ts';

const BOOKKEEPING_TIMEOUT_MS = 120_000;
export function planOf(session: Session): Plan {
  const due = openSteps(session);
  // Suspension starts nothing new, but an effect that has started must reach a recorded outcome.
  const commands = session.suspended
    ? due.filter(({ id, kind }) => kind === 'child' || callOfStep(session, id)?.status === 'started')
    : due;
  return { seq: session.seq, status: statusOf(session), commands };
}

/** Whether the session still wants this step's answer. */
export function awaitsStep(session: Session, stepId: string): boolean {
  return openSteps(session).some(({ id }) => id === stepId);
}

export function callOfStep({ turn, background }: Session, stepId: string): Call | undefined {
  const ofStep = (call: Call) => callStepId(call) === stepId;
  return turn?.round.find(ofStep) ?? background.find(ofStep);
}

/** While a turn is open the status is that turn's, whatever goes on in the background. */
export function statusOf(session: Session): SessionStatus {
  const { turn } = session;
  if (session.closed) return 'closed';
  if (session.suspended) return 'suspended';
  const has = (...statuses: Call['status'][]) =>
    (turn?.round ?? session.background).some(({ status }) => statuses.includes(status));
  const heldByReview = turn?.round.some(isReadyEffect) && session.background.some(({ status }) => status === 'dead');
  if (has('dead') || heldByReview || (turn ? turn.phase === 'dead' : session.escalation)) return 'needs_review';
  if (turn?.phase === 'waiting') return 'waiting';
  const paused = pausesHolding(session);
  if (paused.some(({ spec }) => !spec?.pauses)) return 'awaiting_input';
  if (paused.length > 0) return has('proposed') ? 'awaiting_approval' : 'waiting';
  if (turn?.round.some(isProgramAtWork)) return 'running';
  if (has('assessing') || (!turn && has('ready', 'started'))) return 'running';
  if (has('proposed')) return 'awaiting_approval';
  return turn ? 'running' : 'idle';
}

const isProgramAtWork = (call: Call) => (call.program ?? call.madeBy) && (isInLine(call) || call.status === 'started');

/** The paused calls among the calls and those that hold them back, unless one of the calls can go on meanwhile. */
function pausesHolding(session: Session): Call[] {
  const { turn, background } = session;
  const [calls, others] = turn ? [turn.round, background] : [background, []];
  const holding = calls.some(isReadyEffect) ? others.filter(holdsEffects) : [];
  const paused = [...calls, ...holding].filter(({ pause }) => pause);
  return paused.length > 0 && callSteps(session, calls, others).every(({ notBefore }) => notBefore) ? paused : [];
}

function openSteps(session: Session): Command[] {
  const { turn, activeAt, background } = session;
  if (session.closed) return [];
  if (owesReport(session)) return [bookkeeping('report', activeAt.seq, 'answer the parent')];
  if (turn || background.length > 0)
    return [...(turn ? turnSteps(session, turn) : []), ...callSteps(session, background, turn?.round ?? [])];
  if (session.suspended || session.escalation) return [];
  const notBefore = Date.parse(activeAt.at) + session.identity.idleTimeoutMs;
  return [{ ...bookkeeping('idle', activeAt.seq, 'close after the idle timeout'), notBefore }];
}

function turnSteps(session: Session, turn: Turn): Command[] {
  switch (turn.phase) {
    case 'prime':
      return [bookkeeping('prime', turn.cause, 'PRIME')];
    case 'prepare':
      return preparationOf(session).steps(session, turn);
    case 'act':
      return [...turn.driver.steps(session, turn), ...callSteps(session, turn.round, session.background)];
    case 'judge': {
      const { lane, timeoutMs } = choiceOf(manifestOf(session).models, turn, 'judge');
      const summary = `ask the judge (${dueQuestion(session).kind})`;
      return [{ id: `judge-${turn.cause}`, kind: 'judge', lane, summary, timeoutMs }];
    }
    case 'waiting': {
      const { model, retryAt } = must(turn.outage, 'outage');
      // The step is queued, because each retry of a local step would be recorded in Temporal's history.
      return [{ ...bookkeeping('wait', turn.cause, `wait for ${model}`), lane: 'queued', notBefore: retryAt }];
    }

    case 'tools':
      return callSteps(session, turn.round, session.background);
    case 'learn':
      return [bookkeeping('learn', turn.cause, 'LEARN')];
    default:
      return [];
  }
}

function bookkeeping(kind: Command['kind'], cause: number, summary: string): Command {
  return { id: `${kind}-${cause}`, kind, lane: 'local', summary, timeoutMs: BOOKKEEPING_TIMEOUT_MS };
}

function callStepId({ status, cause, pause, spec }: Call): string {
  if (status === 'delegated') return `child-${cause}`;
  if (pause) return `lapse-${cause}`;
  return `${status === 'assessing' ? 'assess' : (spec?.step ?? 'tool')}-${cause}`;
}

/** An effect that is under way, or whose fate a person has yet to settle, keeps all others from starting. */
function holdsEffects({ spec, status }: Call): boolean {
  return spec?.tier !== 'read' && (status === 'started' || status === 'dead');
}

export const isReadyEffect = ({ spec, status }: Call) => status === 'ready' && spec?.tier !== 'read';

/** `others` are the calls of the turn if `calls` are in the background, and the reverse. */
function callSteps(session: Session, calls: Call[], others: Call[]): Command[] {
  // One at a time, so that proposals reach the queue, and use up running totals, in call order.
  const next = calls.find(({ status }) => status === 'assessing');
  // Each step's result holds the plan, so of a program's many proposals only the first to expire is listed.
  const expiryOf = ({ status, proposalId }: Call) =>
    (status === 'proposed' && proposalId && proposalOf(session, proposalId).expiresAt) || '';
  const expiring = calls
    .filter((call) => call.madeBy && expiryOf(call))
    .reduce<Call | null>((first, call) => (first && expiryOf(first) <= expiryOf(call) ? first : call), null);
  const mediation = calls.flatMap((call): Command[] => {
    if (call.pause && !isDelegated(call)) {
      const step = bookkeeping('lapse', call.cause, `give up waiting for the ${call.pause.awaits} of ${call.tool}`);
      return [{ ...step, notBefore: Date.parse(call.pause.until) }];
    }
    if (call === next) {
      return [
        {
          ...bookkeeping('assess', call.cause, `assess a proposal of ${call.tool}`),
          timeoutMs: specOf(call).timeoutMs,
        },
      ];
    }
    const proposal = call.status === 'proposed' && call.proposalId ? proposalOf(session, call.proposalId) : null;
    if (!proposal?.expiresAt || (call.madeBy && call !== expiring)) return [];
    return [
      {
        ...bookkeeping('expire', proposal.seq, `expire a proposal of ${call.tool}`),
        notBefore: Date.parse(proposal.expiresAt),
      },
    ];
  });
  const announcements = announcementsOf(session, calls).map(({ kind, proposal, dueAt }) => ({
    ...bookkeeping(kind, proposal.seq, `${kind}: a proposal of ${proposal.tool} is overdue`),
    notBefore: dueAt,
  }));
  const held = others.some(holdsEffects) ? calls.filter(isReadyEffect).map(callStepId) : [];
  const children = calls.filter(isDelegated).flatMap((call) => childSteps(session, call));
  return [...mediation, ...announcements, ...children, ...toolSteps(calls).filter(({ id }) => !held.includes(id))];
}

/** Nothing runs while a child works. Its last step writes the call's result, which wakes this session. */
function childSteps({ turn }: Session, call: Call): Command[] {
  const { id: child, started, stopped } = must(call.child, 'child');
  const step = bookkeeping('child', call.cause, `${started ? 'stop' : 'start'} a child session`);
  if (!started) return [{ ...step, child }];
  return turn?.stopping && !stopped ? [step] : [];
}

/** Whether a call holds a place in the running order. A dead read in the background does not: nothing depends on it. */
function isInLine({ status, background, spec, program }: Call): boolean {
  if (program && !program.hasMore && program.seen === program.answered.length) return false;
  return status === 'dead' ? !(background && spec?.tier === 'read') : status === 'assessing' || status === 'ready';
}

/**
 * Neighbouring reads run together. An effect or a program runs alone, after the calls before it. A call that waits for
 * an approval holds nothing up, but one in review does: what follows it may depend on it.
 */
function toolSteps(round: Call[]): Command[] {
  const started = round.filter(({ status }) => status === 'started');
  const waiting = started.length > 0 ? started : round.filter(isInLine);
  const commands: Command[] = [];
  for (const [index, call] of waiting.entries()) {
    const { tier, lane, timeoutMs, name, step, pauses } = specOf(call);
    const runsAlone = tier !== 'read' || step !== undefined;
    if (runsAlone && index > 0) break;
    // A read that follows a wait is meant for afterwards.
    if (!pauses && waiting[index - 1]?.spec?.pauses) break;
    const summary = call.undo ? `undo ${name}` : `ACT: ${name} (${tier})`;
    if (call.status !== 'dead' && call.status !== 'assessing' && !call.pause)
      commands.push({
        id: callStepId(call),
        kind: step ?? 'tool',
        ...(!step && { tool: name }),
        lane,
        summary,
        timeoutMs,
      });
    if (runsAlone) break;
  }
  // Temporal schedules nothing while a local step runs, so reads overlap only if they share a lane.
  const isMixed = commands.some(({ lane }) => lane !== commands[0]?.lane);
  return isMixed ? commands.map((command) => ({ ...command, lane: 'queued' })) : commands;
}

/** Names the streamed text of the model call that is due. An attempt that records a failure ends its draft. */
export function draftOf({ turn }: Session): { id: string; turnId: string } | null {
  return turn?.phase === 'act' && !turn.driver.loop ? { id: `${turn.cause}.${turn.failures}`, turnId: turn.id } : null;
}
