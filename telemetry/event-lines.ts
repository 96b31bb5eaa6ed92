import type { SessionEvent } from '../core/events/index.ts';
import type { Logger } from '../core/logger.ts';
import type { Session } from '../core/session/state.ts';
import { placeOf } from './turn-trace.ts';

/** Tells of the few events that someone who watches a process wants to see. No field of a body gets in. */
export function logEvent(logger: Logger, session: Session, { type, data, at }: SessionEvent, traced: boolean): void {
  const about = { tenant: session.ref.tenant, session: session.ref.id };
  const log = (fields: object, message: string) => logger.info({ ...about, ...fields }, message);
  const { warning, bodyFields } = session.rulebook.events[type];
  if (warning) {
    const codes = Object.entries(data).filter(([field]) => !bodyFields.has(field));
    logger.warn({ ...about, ...Object.fromEntries(codes) }, warning);
  }
  switch (type) {
    case 'agent.model_failed':
      log({ provider: data.provider, model: data.model, code: data.code }, 'A model call failed');
      break;
    case 'agent.model_waiting':
      if (session.turn?.outage?.since !== at) break;
      logger.warn(
        { ...about, model: data.model, cause: data.cause, until: data.until },
        'A turn waits for its provider',
      );
      break;
    case 'agent.tool_failed':
      log({ tool: data.tool, call: data.callId, code: data.code }, 'A tool call failed');
      break;
    case 'agent.model_dead_lettered':
    case 'agent.tool_dead_lettered':
      log({ deadLetter: data.deadLetterId, reason: data.reason }, 'A dead letter waits for a person');
      break;
    case 'agent.session.suspended':
      if (data.reason) logger.warn({ ...about, reason: data.reason }, 'A session is suspended until it is resumed');
      break;
    case 'agent.turn.completed': {
      const turn = traced ? session.turns.get(data.turnId) : undefined;
      const span = turn && placeOf(turn).own;
      const ids = span && { trace_id: span.traceId, span_id: span.spanId };
      log({ turn: data.turnId, outcome: data.outcome, failure: data.failure, ...ids }, 'A turn ended');
      break;
    }
  }
}
