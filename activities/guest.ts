import type { Draft } from '../core/events.ts';
import { type Guest, GuestError, type GuestSetup, guestPromptOf, snapshotOf } from '../core/guest.ts';
import { cleanJson, type Json, toJson } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import { errorFields } from '../core/logger.ts';
import { manifestOf, must, profileOf, type Session, turnOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { cleanText, clip, messageOf } from '../core/text.ts';
import { mintGuestToken } from './guest-tokens.ts';
import { checkReply } from './reply.ts';
import { deadlineFor, finish, isDue, outcomeOf, RetryLater, type Step } from './step.ts';

type Run = ReturnType<typeof runOf>;

/** ACT: one run of a guest. Its calls come in through the bridge, and are steps of their own. */
export async function runGuest(step: Step): Promise<StepOutcome> {
  const run = await start(step);
  if ('plan' in run) return run;
  const startedAt = Date.now();
  const about = () => ({ turnId: run.turnId, run: run.seq, durationMs: Date.now() - startedAt });
  const fact = await converse(step, run).then(
    async ({ text, snapshot }): Promise<Draft> => ({
      type: 'agent.guest_responded',
      data: { ...about(), text, snapshot, ...(await checkReply(step, run.agent, text)) },
    }),
    (error): Draft => ({
      type: 'agent.guest_failed',
      data: {
        ...about(),
        code: error instanceof GuestError ? error.code : 'crashed',
        detail: clip(messageOf(error), LIMITS.errorDetailChars),
      },
    }),
  );
  return finish(step, () => fact);
}

/** Only the attempt that commits the start runs the guest. One that finds a run open records that it was lost. */
function start(step: Step): Promise<Run | StepOutcome> {
  return step.store.journal.withSession(step.session, step.seq, async (session, append) => {
    if (!isDue(session, step.id)) return outcomeOf(session, step.id);
    if (step.interrupted.aborted) throw new RetryLater('interrupted', 1);
    const { id: turnId, guest } = turnOf(session);
    if (guest?.run) {
      const detail = 'The worker was lost after the guest had started.';
      const data = { turnId, run: guest.run, durationMs: 0, code: 'interrupted', detail } as const;
      await append(step.id, { type: 'agent.guest_failed', data });
      return outcomeOf(session, step.id);
    }
    const run = runOf(step, session);
    await append(step.id, { type: 'agent.guest_started', data: { turnId, runtime: run.policy.runtime } });
    return run;
  });
}

function runOf(step: Step, session: Session) {
  const manifest = manifestOf(session);
  return {
    seq: session.seq + 1,
    turnId: turnOf(session).id,
    name: session.identity.agent,
    agent: step.agents(profileOf(session)),
    manifest,
    policy: must(manifest.guest, 'guest'),
    prompt: guestPromptOf(session),
    snapshot: structuredClone(snapshotOf(session)),
  };
}

async function converse(step: Step, run: Run): Promise<{ text: string; snapshot: Json }> {
  const { runtime, timeoutMs } = run.policy;
  const adapter = run.agent.guest?.adapter;
  if (adapter?.runtime !== runtime) throw new GuestError('unusable', `This worker has no guest ${runtime}.`);
  const deadline = deadlineFor(step, timeoutMs, { abandonable: true });
  const restoring = setupOf(step, run, deadline.signal).then((setup) => adapter.restore(run.snapshot, setup));
  let guest: Guest | undefined;
  try {
    guest = await deadline.race(restoring);
    const text = cleanText(await deadline.race(guest.runTurn(run.prompt))).trim();
    return bounded(text, cleanJson(toJson(await deadline.race(guest.snapshot()))));
  } catch (error) {
    if (deadline.cause() === 'timeout') throw new GuestError('timeout', `No reply within ${timeoutMs} ms.`);
    throw deadline.cause() ? new GuestError('interrupted', 'The worker shut down.') : error;
  } finally {
    deadline.release();
    const closing = restoring
      .then(
        (restored) => restored.close(),
        () => {},
      )
      .catch((error) => step.logger.error({ runtime, ...errorFields(error) }, 'Could not close a guest'));
    // One that is still being restored is closed when it is, which a stop does not wait for.
    if (guest) await closing;
  }
}

async function setupOf(step: Step, { seq, name, manifest, policy }: Run, signal: AbortSignal): Promise<GuestSetup> {
  const url = await step.guestUrl();
  const run = { session: step.session, run: seq };
  const tools = manifest.offered.map((tool) => tool.name);
  return {
    agent: name,
    sessionId: step.session.id,
    persona: { ...policy.persona },
    system: manifest.system,
    bridge: { url: `${url}/mcp`, token: mintGuestToken(step.store, 'bridge', run), tools },
    model: { url: `${url}/v1`, token: mintGuestToken(step.store, 'model', run) },
    limits: { timeoutMs: policy.timeoutMs, maxIterations: policy.maxIterations },
    signal,
  };
}

function bounded(text: string, snapshot: Json) {
  if (text.length > LIMITS.modelReplyChars)
    throw new GuestError('unusable', `Its reply is longer than ${LIMITS.modelReplyChars} characters.`);
  if (Buffer.byteLength(JSON.stringify(snapshot)) > LIMITS.guestSnapshotBytes)
    throw new GuestError('unusable', `Its snapshot is larger than ${LIMITS.guestSnapshotBytes} bytes.`);
  return { text, snapshot };
}
