// Commits how an attempt at a tool call ended.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Draft } from '../core/events/index.ts';
import { claimsProblem } from '../core/rules/claims.ts';
import { callOf, type Session } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { DatabaseConnectionError } from '../store/database.ts';
import type { Attempt } from '../tools/attempt.ts';
import { resultValue } from '../values/json.ts';
import { intentTime } from './clearance.ts';
import { awaitCredentials } from './pauses.ts';
import { finish, RetryLater, type Step } from './step.ts';
import type { Job } from './tool-job.ts';

const KEEP_OUTCOME_MS = 300_000;
const RETRY_MS = 500;

export async function recordAttempt(
  step: Step,
  { call, spec, marks: marked, intentAt, lent, credentialsAt }: Job,
  made: Attempt,
  how: { source: 'tool' | 'reconcile'; durationMs: number },
): Promise<StepOutcome> {
  const [attempt, marks] = [lent.hide(made), lent.hide(marked)];
  const about = { callId: call.id, tool: spec.name };
  const isEffect = spec.tier !== 'read';
  /** If another attempt has taken the call over, it may be running the tool, so this one's failure is not recorded. */
  const unlessOvertaken = (session: Session, fact: Draft) => {
    if (intentTime(callOf(session, call.id)) !== intentAt) throw new RetryLater('another_attempt', 1);
    return fact;
  };
  if (attempt.kind === 'fault') {
    const { code, detail, mayHaveRun, credential, missing } = attempt;
    if (missing) return awaitCredentials(step, call.id, missing, credentialsAt);
    if (credential) await lent.forget(credential);
    const notIdempotent = (call.spec?.idempotent && !spec.idempotent) || undefined;
    const data = { ...about, code, credential, outcomeUnknown: isEffect && mayHaveRun, notIdempotent, detail };
    return finish(step, (session) => unlessOvertaken(session, { type: 'agent.tool_failed', data }));
  }
  const { ok, text, facts, lessons, refused, unexplained } = attempt;
  const returned: Draft = {
    type: 'agent.tool_returned',
    data: {
      ...about,
      ok,
      ...how,
      refused,
      unexplained,
      text,
      facts,
      lessons,
      marks: marks.length > 0 ? marks : undefined,
    },
  };
  const answer = (session: Session): Draft => {
    if (refused) return unlessOvertaken(session, returned);
    const problem = spec.generates && ok && claimsProblem(session, resultValue(text));
    return problem
      ? { type: 'agent.tool_returned', data: { ...about, ok: false, ...how, text: problem.detail } }
      : returned;
  };
  if (!isEffect) return finish(step, answer);

  return throughOutage((isRepeat) =>
    finish(step, answer, (session) => {
      const { status, intents = 0, result } = callOf(session, call.id);
      if (status === 'dead' || status === 'ready') return returned;
      const wasCommitted = isRepeat && session.steps.get(step.id)?.type.startsWith('agent.tool_returned');
      const unaccounted = (ok && (result?.isError || (intents > 1 && !spec.idempotent))) || undefined;
      return wasCommitted ? undefined : { type: 'agent.tool_returned_late', data: { ...about, ok, unaccounted, text } };
    }),
  );
}

/** Retries the commit through a database outage, because only this attempt knows the effect's outcome. */
async function throughOutage(commit: (isRepeat: boolean) => Promise<StepOutcome>): Promise<StepOutcome> {
  const giveUpAt = Date.now() + KEEP_OUTCOME_MS;
  for (let isRepeat = false; ; isRepeat = true) {
    try {
      return await commit(isRepeat);
    } catch (error) {
      if (!(error instanceof DatabaseConnectionError) || Date.now() > giveUpAt) throw error;
      await sleep(RETRY_MS);
    }
  }
}
