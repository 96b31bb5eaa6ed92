import type { Draft, EventData } from '../../core/events/index.ts';
import type { Preparation } from '../../core/session/driver.ts';
import type { Consequences } from '../../core/session/rulebook.ts';
import { type Session, turnOf } from '../../core/session/state.ts';
import { TRANSIENT_MODEL_ERRORS } from '../../core/types/model.ts';
import { originOf } from '../../core/types/transcript.ts';
import type { InputProblem } from './events.ts';
import { dueReading, PREPROCESS_TIMEOUT_MS, preprocessorRequest } from './state.ts';

/** A person waits for the reply, and the agent can go on without the file. */
const PATIENCE = { attempts: 3, retryAfterMs: 60_000 };

/** Ends the reading that is due with nothing read. */
export function notRead(session: Session, problem: InputProblem, about: { model?: string; detail?: string } = {}) {
  const { number, preprocessor } = dueReading(session);
  const { model = null, detail } = about;
  const data = { turnId: turnOf(session).id, number, preprocessor, model, confidence: null, durationMs: 0 };
  return { type: 'agent.input_processed', data: { ...data, problem, detail } } satisfies Draft;
}

function* afterFailure(session: Session, failure: EventData<'agent.model_failed'>): Consequences {
  const mayPass = TRANSIENT_MODEL_ERRORS.has(failure.code) && (failure.retryAfterMs ?? 0) <= PATIENCE.retryAfterMs;
  if (mayPass && turnOf(session).failures < PATIENCE.attempts) return;
  yield notRead(session, 'model_failed', { model: originOf(failure), detail: failure.detail });
}

/** Reads a turn's files, one preprocessor a step. Whatever comes of each, the turn goes on. */
export const READING: Preparation = {
  steps(session, { cause }) {
    const summary = `preprocess: ${dueReading(session).preprocessor}`;
    return [
      { id: `preprocess-${cause}`, kind: 'preprocess', lane: 'queued', summary, timeoutMs: PREPROCESS_TIMEOUT_MS },
    ];
  },
  request: preprocessorRequest,
  afterFailure,
  *afterRefusal(session, refused) {
    yield notRead(session, 'federal_mode', { model: originOf(refused) });
  },
};
