// A session that runs the real loop, rules and steps over a log in memory, with no Temporal. Its models are live.
// Everything else that it meets comes from a `World`.

import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../../activities/agents.ts';
import { assess } from '../../activities/assess.ts';
import type { StepDefinition } from '../../activities/extension.ts';
import { recallTool } from '../../activities/memory-tools.ts';
import { prime, type Recollection } from '../../activities/prime.ts';
import { finish, RetryLater, type Services, type Step } from '../../activities/step.ts';
import { stepsOf } from '../../activities/steps.ts';
import { type Draft, type EventData, FROM_API, HARNESS_ACTOR, type SessionEvent } from '../../core/events/index.ts';
import { type Command, type Host, type Plan, startLoop } from '../../core/loop.ts';
import { callOfStep, planOf } from '../../core/rules/plan.ts';
import type { Call } from '../../core/session/call.ts';
import { must, type Session, specOf, turnOf } from '../../core/session/state.ts';
import type { StepOutcome } from '../../core/step.ts';
import type { Profile, SessionRef } from '../../core/types/identity.ts';
import { BridleError } from '../../values/errors.ts';
import { readOnlyMemory } from './memory.ts';
import { type SandboxRecord, sandboxStore } from './store.ts';
import { type Answer, needsNoAnswer, withStandIns } from './tools.ts';

export interface World {
  /** Asked once for each attempt. A call that has no answer is never run: it waits, and ends the session. */
  answer(call: Call): Answer | undefined;
  /** What PRIME is given for the open turn, in place of what memory recalls. */
  recollection?(session: Session): Recollection | undefined;
  /** What the mediator is told, in place of this session's own tallies. */
  assessment?(call: Call): Omit<EventData<'openclaw.action_assessed'>, 'callId' | 'tool'> | undefined;
  /** The events of the session that this one imitates. */
  recorded?: SessionEvent[];
  /** Whether a person cut the open turn short at this point. */
  cutsShort?(session: Session): boolean;
  /** Whether the harness may answer a call of `recall`, of `read_topic` or of a wait that has no answer here. */
  readsMemory: boolean;
}

export interface Sandbox {
  ref: SessionRef;
  events: SessionEvent[];
  record: SandboxRecord;
  /** Valid until the next `tell`. */
  session: Session;
  /** The first call that the world had no answer to. */
  unanswered: Call | undefined;
  /** Commits what people did, and runs the session until it is at rest. Rejects as the API would. */
  tell(...facts: Draft[]): Promise<void>;
}

export interface SandboxOptions {
  ref: SessionRef;
  identity: Session['identity'];
  agent: Agent;
  world: World;
  signal?: AbortSignal;
  /** A session at rest to go on from. It is left as it is. */
  from?: SandboxRecord;
}

/** Throws if a budget or an outage has stopped the session, as neither says anything about the agent. */
function requireModel(session: Session): void {
  const { exhausted } = session.budget;
  if (exhausted && session.suspended) {
    const { scope, measure, cap } = exhausted;
    throw new BridleError('quota_exceeded', `The cap of ${cap} on ${measure} (budgets.${scope}) has been reached`);
  }
  const { model, cause } = session.turn?.outage ?? {};
  if (model) throw new BridleError('unavailable', `No model answered: ${model} (${cause})`);
  const letter = session.turn?.phase === 'dead' && session.deadLetters.get(session.turn.deadLetterId ?? '');
  if (letter) throw new BridleError('unavailable', `No model answered: ${letter.detail}`);
}

/** The kernel's steps that would reach beyond the sandbox. Tools are replaced in the agent itself. */
function standInsFor(world: World): Record<string, StepDefinition['inSandbox']> {
  return {
    prime: (step, session) => prime(step, world.recollection?.(session)),
    assess(step, session) {
      const call = must(callOfStep(session, step.id), step.id);
      const given = world.assessment?.(call);
      if (!given) return assess(step);
      return finish(step, () => ({
        type: 'openclaw.action_assessed',
        data: { ...given, callId: call.id, tool: call.tool },
      }));
    },
    learn(step, session) {
      const data = { turnId: turnOf(session).id, written: [], procedures: [], used: [] };
      return finish(step, () => ({ type: 'agent.memory_learned', data }));
    },
    report: (step) => finish(step, () => ({ type: 'agent.parent_answered', data: {} })),
    wait: () => undefined,
  };
}

export async function openSandbox(services: Services, options: SandboxOptions): Promise<Sandbox> {
  const { ref, identity, agent, world } = options;
  const { events = [], manifests = {}, ledger = [] } = options.from ?? {};
  const record = { events: [...events], manifests: { ...manifests }, ledger: [...ledger] };
  const store = sandboxStore(services.store, ref.tenant, record);
  const table = stepsOf(services);
  const standIns = standInsFor(world);
  // A sandbox contacts nobody, so objections to recipients do not apply. Nor does any call pause in it.
  const extensions = services.extensions.map((each) => ({
    ...each,
    objectToRecipients: undefined,
    attendCall: undefined,
  }));
  let running = new AbortController();
  const interrupted = AbortSignal.any(options.signal ? [options.signal] : []);
  setMaxListeners(0, interrupted);
  const current = () => store.journal.withSession(ref, 0, (session) => session);
  const memory = readOnlyMemory(services.memory, current);
  const recall = recallTool(memory, { ...identity, tenant: ref.tenant }, agent);
  const agentFor = (profile: Profile) => (profile.agent === identity.agent ? agent : services.agents(profile));
  /** No time passes here, so a driver's step does not wait out its backoff. */
  const withoutBackoff = (plan: Plan): Plan => ({
    ...plan,
    commands: plan.commands.map((each) => (table[each.kind]?.acts ? { ...each, notBefore: 0 } : each)),
  });

  const commit = (facts: Draft[]) => store.journal.withSession(ref, 0, (_, append) => append(FROM_API, facts));

  /** Undefined if the step has to wait for a person, or for an answer that it will never get. */
  async function attempt({ id, kind }: Command): Promise<StepOutcome | undefined> {
    const session = await current();
    const { run, acts, inSandbox = standIns[kind] } = must(table[kind], `step ${kind}`);
    if (acts && (sandbox.unanswered || world.cutsShort?.(session))) return undefined;
    const call = kind === 'tool' ? callOfStep(session, id) : undefined;
    const answer = call && world.answer(call);
    if (call && !answer && !specOf(call).findsTools && !(world.readsMemory && needsNoAnswer(specOf(call)))) {
      if (!world.cutsShort?.(session)) sandbox.unanswered ??= call;
      // An external loop would wait for the answer until its timeout.
      if (session.turn?.run) running.abort();
      return undefined;
    }
    if (acts) running = new AbortController();
    const step: Step = {
      ...{
        ...services,
        store,
        memory,
        extensions,
        agents: (profile) => withStandIns(agentFor(profile), answer, recall),
      },
      ...{ session: ref, id, seq: 0, interrupted: acts ? AbortSignal.any([interrupted, running.signal]) : interrupted },
    };
    return inSandbox ? inSandbox(step, session, world.recorded ?? []) : run(step);
  }

  async function runStep(command: Command): Promise<StepOutcome | undefined> {
    for (;;) {
      interrupted.throwIfAborted();
      try {
        return await attempt(command);
      } catch (error) {
        if (!(error instanceof RetryLater)) throw error;
        if (command.kind !== 'tool') await sleep(error.delayMs, undefined, { signal: interrupted });
      }
    }
  }

  async function runToRest(): Promise<void> {
    const steps: Promise<unknown>[] = [];
    const failures: unknown[] = [];
    const host: Host = {
      run(command, _, done) {
        const ended = runStep(command).then((outcome) => outcome && done(withoutBackoff(outcome.plan)));
        steps.push(ended.catch((error) => failures.push(error)));
      },
      read(_notices, _seq, done) {
        steps.push(current().then((session) => done(withoutBackoff(planOf(session)))));
      },
      // No time passes, so nothing expires and the session never goes idle for long.
      now: () => 0,
      setAlarm: () => () => {},
      onStatus() {},
      shouldRollOver: () => false,
      onEnd() {},
    };
    const notify = startLoop(host, withoutBackoff(planOf(await current())), []);
    // An external loop's calls come in while its step runs.
    store.journal.onDelivery(({ notice }) => notify(notice));
    for (const step of steps) await step;
    store.journal.onDelivery(() => {});
    if (failures.length === 0) return;
    // Settles what an abandoned model call has reserved.
    await commit([{ type: 'agent.session.stop_requested', data: { actor: HARNESS_ACTOR } }]);
    throw interrupted.aborted ? new BridleError('unavailable', 'It was interrupted') : failures[0];
  }

  if (!options.from) await store.journal.create(ref, identity, []);
  const sandbox: Sandbox = {
    ref,
    events: record.events,
    record,
    session: await current(),
    unanswered: undefined,
    async tell(...facts) {
      try {
        await commit(facts);
        await runToRest();
      } finally {
        sandbox.session = await current();
      }
      requireModel(sandbox.session);
    },
  };
  return sandbox;
}
