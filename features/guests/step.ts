import { checkReply } from '../../activities/reply.ts';
import { deadlineFor, finish, isDue, outcomeOf, RetryLater, type Step } from '../../activities/step.ts';
import type { Draft } from '../../core/events/index.ts';
import { errorFields } from '../../core/logger.ts';
import { manifestOf, must, profileOf, type Session, turnOf } from '../../core/session/state.ts';
import type { StepOutcome } from '../../core/step.ts';
import { cleanJson, type Json, toJson } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { cleanText, clip, messageOf } from '../../values/text.ts';
import { openBridge } from './bridge/app.ts';
import { mintGuestToken } from './bridge/tokens.ts';
import { GuestError, type GuestSetup } from './contract.ts';
import { openModelProxy } from './proxy/requests.ts';
import { guestPromptOf, snapshotOf } from './state.ts';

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
    const { id: turnId, run: open } = turnOf(session);
    if (open) {
      const detail = 'The worker was lost after the guest had started.';
      const data = { turnId, run: open, durationMs: 0, code: 'interrupted', detail } as const;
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
  const { guest: settings } = run.agent;
  if (settings?.adapter.runtime !== runtime) throw new GuestError('unusable', `This worker has no guest ${runtime}.`);
  const deadline = deadlineFor(step, timeoutMs, { abandonable: true });
  const over = new AbortController();
  const closers: (() => Promise<unknown>)[] = [];
  const logged = (error: unknown) => step.logger.error({ runtime, ...errorFields(error) }, 'Could not close a guest');
  try {
    const bridge = await openBridge(step);
    closers.push(bridge.close);
    const proxy = await openModelProxy(step, run.agent, run.manifest);
    closers.push(proxy.close);
    const whileWanted = <T>(work: Promise<T>) => deadline.race(Promise.race([proxy.failure, work]));

    const given = { model: proxy.endpoint, confinement: settings.confinement, signal: over.signal };
    const setup = setupOf(step, run, bridge.url, given);
    const restoring = settings.adapter.restore(run.snapshot, setup);
    const guest = await whileWanted(restoring).catch((error) => {
      // It is closed once it has been restored, which a stop does not wait for.
      restoring
        .then(
          (late) => late.close(),
          () => {},
        )
        .catch(logged);
      throw error;
    });
    closers.push(() => guest.close());
    const text = await whileWanted(guest.runTurn(run.prompt));
    if (typeof text !== 'string') throw new GuestError('unusable', 'Its runTurn must give a string.');
    return bounded(cleanText(text).trim(), cleanJson(toJson(await whileWanted(guest.snapshot()))), setup);
  } catch (error) {
    if (deadline.cause() === 'timeout') throw new GuestError('timeout', `No reply within ${timeoutMs} ms.`);
    throw deadline.cause() ? new GuestError('interrupted', 'The worker shut down.') : error;
  } finally {
    deadline.release();
    over.abort();
    await Promise.all(closers.map(async (close) => close()).map((closing) => closing.catch(logged)));
  }
}

function setupOf(
  step: Step,
  { seq, name, manifest, policy }: Run,
  url: string,
  given: Pick<GuestSetup, 'model' | 'confinement' | 'signal'>,
): GuestSetup {
  const token = mintGuestToken(step.store, { session: step.session, run: seq });
  return {
    agent: name,
    sessionId: step.session.id,
    persona: { ...policy.persona },
    system: manifest.system,
    bridge: { url, token, tools: manifest.offered.map((tool) => tool.name) },
    limits: { timeoutMs: policy.timeoutMs, maxIterations: policy.maxIterations },
    ...given,
  };
}

function bounded(text: string, snapshot: Json, { bridge, model }: GuestSetup) {
  const json = JSON.stringify(snapshot);
  if (json.includes(bridge.token) || json.includes(model.token))
    throw new GuestError('unusable', 'Its snapshot holds a token.');
  if (text.length > LIMITS.modelReplyChars)
    throw new GuestError('unusable', `Its reply is longer than ${LIMITS.modelReplyChars} characters.`);
  if (Buffer.byteLength(json) > LIMITS.guestSnapshotBytes)
    throw new GuestError('unusable', `Its snapshot is larger than ${LIMITS.guestSnapshotBytes} bytes.`);
  return { text, snapshot };
}
