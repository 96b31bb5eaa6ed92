import type { Command, Plan, SessionStatus } from './loop.ts';
import type { ModelTier } from './manifest.ts';
import { type Call, manifestOf, must, type Session, type Turn, toolOf } from './state.ts';

const BOOKKEEPING_TIMEOUT_MS = 120_000;

export function planOf(session: Session): Plan {
  const due = openSteps(session);
  // Suspension starts nothing new, but an effect that has started must reach a recorded outcome.
  const commands = session.suspended ? due.filter(({ id }) => callOfStep(session, id)?.status === 'started') : due;
  return { seq: session.seq, status: statusOf(session), commands };
}

/** Whether the session still wants this step's answer. */
export function awaitsStep(session: Session, stepId: string): boolean {
  return openSteps(session).some(({ id }) => id === stepId);
}

export function callOfStep({ turn }: Session, stepId: string): Call | undefined {
  return turn?.round.find((call) => toolStepId(call) === stepId);
}

export function statusOf(session: Session): SessionStatus {
  const { turn } = session;
  if (session.closed) return 'closed';
  if (session.suspended) return 'suspended';
  if (!turn) return 'idle';
  if (turn.phase === 'dead' || turn.round.some(({ status }) => status === 'dead')) return 'needs_review';
  return turn.round.some(({ status }) => status === 'proposed') ? 'awaiting_approval' : 'running';
}

/** The cheap model works until something has gone wrong in the turn; then the stronger one takes over. */
export function tierOf(turn: Turn): ModelTier {
  return turn.corrections > 0 || turn.refusedRounds > 0 ? 'reason' : 'fetch';
}

function openSteps(session: Session): Command[] {
  const { turn, activeAt } = session;
  if (session.closed || (session.suspended && !turn)) return [];
  if (!turn) {
    const notBefore = Date.parse(activeAt.at) + session.identity.idleTimeoutMs;
    return [{ ...bookkeeping('idle', activeAt.seq, 'close after the idle timeout'), notBefore }];
  }
  switch (turn.phase) {
    case 'prime':
      return [bookkeeping('prime', turn.cause, 'PRIME')];
    case 'model': {
      const tier = tierOf(turn);
      const { lane, timeoutMs } = manifestOf(session).models[tier];
      const summary = `ACT: ${tier} model, call ${turn.modelCalls + 1}`;
      return [{ id: `model-${turn.cause}`, kind: 'model', lane, summary, timeoutMs }];
    }
    case 'tools':
      return toolSteps(session, turn.round);
    case 'learn':
      return [bookkeeping('learn', turn.cause, 'LEARN')];
    default:
      return [];
  }
}

function bookkeeping(kind: Command['kind'], cause: number, summary: string): Command {
  return { id: `${kind}-${cause}`, kind, lane: 'local', summary, timeoutMs: BOOKKEEPING_TIMEOUT_MS };
}

function toolStepId(call: Call): string {
  return `tool-${call.cause}`;
}

/**
 * Neighbouring reads run together. An effect runs alone, after the calls before it. A call that waits for an approval
 * holds nothing up, but one in review does: what follows it may depend on it.
 */
function toolSteps(session: Session, round: Call[]): Command[] {
  const started = round.filter(({ status }) => status === 'started');
  const waiting = started.length > 0 ? started : round.filter(({ status }) => status === 'ready' || status === 'dead');
  const commands: Command[] = [];
  for (const [index, call] of waiting.entries()) {
    const { tier, lane, timeoutMs, name } = must(toolOf(session, call.tool), `tool ${call.tool}`);
    if (tier !== 'read' && index > 0) break;
    const summary = `ACT: ${name} (${tier})`;
    if (call.status !== 'dead') commands.push({ id: toolStepId(call), kind: 'tool', lane, summary, timeoutMs });
    if (tier !== 'read') break;
  }
  return commands;
}

/** Names the streamed text of the model call that is due. An attempt that records a failure ends its draft. */
export function draftOf({ turn }: Session): { id: string; turnId: string } | null {
  return turn?.phase === 'model' ? { id: `${turn.cause}.${turn.failures}`, turnId: turn.id } : null;
}
