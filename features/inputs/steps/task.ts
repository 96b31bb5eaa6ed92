// What all preprocessors share: the file, and the checks on what was read from it.

import { contextOf, firstObjection, infoOf } from '../../../activities/context.ts';
import { deadlineFor, finish, RetryLater, type Step } from '../../../activities/step.ts';
import type { Draft, EventData } from '../../../core/events/index.ts';
import { overlayOf } from '../../../core/session/rulebook.ts';
import { manifestOf, profileOf, type Session, turnOf } from '../../../core/session/state.ts';
import type { StepOutcome } from '../../../core/step.ts';
import type { Piece } from '../../../core/types/attachments.ts';
import { FILE_LIMITS } from '../../../core/types/file-limits.ts';
import { redact } from '../../../privacy/redact.ts';
import { readArtifact } from '../../../store/artifacts.ts';
import { BridleError } from '../../../values/errors.ts';
import { cleanJson } from '../../../values/json.ts';
import type { InputProblem } from '../events.ts';
import { bounded } from '../pieces.ts';
import { notRead } from '../preparation.ts';
import { dueReading, PREPROCESS_TIMEOUT_MS } from '../state.ts';

export function taskOf(step: Step, session: Session) {
  const { id: turnId, failures } = turnOf(session);
  const [agent, info, manifest] = [step.agents(profileOf(session)), infoOf(session), manifestOf(session)];
  return { ...dueReading(session), step, turnId, failures, agent, info, manifest, startedAt: Date.now() };
}
export type Task = ReturnType<typeof taskOf>;

export async function contentOf({ step: { store, session }, file }: Task): Promise<Buffer> {
  const stored = await readArtifact(store.scope(session.tenant), session.id, file.hash);
  if (!stored) throw new BridleError('unreadable_file', 'The file is no longer stored');
  return stored.content;
}

/** Runs a reader's job, which a stop or a shutdown ends. */
export async function whileWanted<Result>(
  { step }: Task,
  job: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const deadline = deadlineFor(step, PREPROCESS_TIMEOUT_MS, { abandonable: true });
  try {
    return await job(deadline.signal);
  } catch (error) {
    if (error instanceof BridleError && error.code === 'unavailable') throw new RetryLater('readers_busy', 1000);
    const cause = deadline.cause();
    throw cause ? new RetryLater(cause, 1) : error;
  } finally {
    deadline.release();
  }
}

export const giveUp = ({ step }: Task, problem: InputProblem, about?: Parameters<typeof notRead>[2]) =>
  finish(step, (session) => notRead(session, problem, about));

const PROBLEMS: Partial<Record<BridleError['code'], InputProblem>> = {
  unreadable_file: 'unreadable',
  too_large: 'too_long',
  setup_failed: 'not_configured',
};

/** Records a reader's refusal. Anything else is thrown again. */
export async function unreadable(task: Task, error: unknown): Promise<StepOutcome> {
  const problem = error instanceof BridleError && PROBLEMS[error.code];
  if (!problem) throw error;
  if (problem === 'not_configured') task.step.logger.warn({ detail: error.message }, 'A file could not be read');
  return giveUp(task, problem, { detail: error.message });
}

type Outcome = Omit<EventData<'agent.input_processed'>, 'turnId' | 'number' | 'preprocessor' | 'durationMs'>;

/** The fact of a reading. What a file says passes the same redaction and guardrails as a message. */
export async function processed(task: Task, { pieces: given, ...outcome }: Outcome): Promise<Draft> {
  const { step, agent, turnId, number, preprocessor, info, manifest } = task;
  const data = { turnId, number, preprocessor, durationMs: Date.now() - task.startedAt, ...outcome };
  const refused = (problem: InputProblem, detail: string): Draft => ({
    type: 'agent.input_processed',
    data: { ...data, problem, detail, marks: undefined, schema: undefined },
  });
  if (!given) return { type: 'agent.input_processed', data };
  if (given.reduce((sum, { text }) => sum + text.length, 0) > FILE_LIMITS.textChars) {
    return refused('too_long', `A file may hold at most ${FILE_LIMITS.textChars} characters`);
  }
  const pieces = cleanJson<Piece[]>(given)
    .map((piece) => (agent.redacts ? { ...piece, text: redact(piece.text) } : piece))
    .flatMap(bounded);
  const text = pieces.map((piece) => piece.text).join('\n');
  const blocked =
    overlayOf(step.store.rulebook, manifest)?.objection('input', text) ??
    (await firstObjection(agent.guardrails.input, text, contextOf(step, info, manifest)));
  return blocked === undefined
    ? { type: 'agent.input_processed', data: { ...data, pieces } }
    : refused('guardrail', blocked);
}
