import type { Attributes, Tracer } from '@opentelemetry/api';
import type { Draft } from '../core/events/index.ts';
import type { Logger } from '../core/logger.ts';
import { retryDelayMs } from '../core/rules/failures.ts';
import { awaitsStep, planOf } from '../core/rules/plan.ts';
import type { Session } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { MemoryEngine } from '../memory/engine.ts';
import type { CredentialStore } from '../store/credentials.ts';
import type { Store } from '../store/index.ts';
import { LATEST } from '../store/journal.ts';
import type { Agents } from './agents.ts';
import type { StepExtension } from './extension.ts';

export interface Services {
  store: Store;
  agents: Agents;
  memory: MemoryEngine;
  credentials: CredentialStore;
  logger: Logger;
  extensions: readonly StepExtension[];
}

/** One attempt at one step. */
export interface Step extends Services {
  session: SessionRef;
  id: string;
  /** The `seq` that the session is known to have reached. */
  seq: number;
  /** Aborts when the worker shuts down, or Temporal has given the step to another attempt. */
  interrupted: AbortSignal;
  /** Whether the worker is shutting down after an uncaught exception. */
  hasCrashed?(): boolean;
  /** Set while its turn is traced. */
  tracing?: { tracer: Tracer; attributes: Attributes };
}

/** Ends an attempt that recorded a failure, and whose step is still due. */
export class RetryLater extends Error {
  readonly code: string;
  readonly delayMs: number;

  constructor(code: string, delayMs: number) {
    super(code);
    this.code = code;
    this.delayMs = delayMs;
  }
}

export function outcomeOf(session: Session, stepId: string): StepOutcome {
  const committed = session.steps.get(stepId);
  return { event: committed?.type, hash: committed?.hash, plan: planOf(session) };
}

/**
 * Runs `work` on what `prepare` takes from the session, if the step is still due. If it is not, because an earlier
 * attempt committed or a person stopped it, the outcome in the log stands and nothing runs.
 */
export async function whenDue<Taken>(
  step: Step,
  prepare: (session: Session) => Taken,
  work: (taken: Taken) => Promise<StepOutcome>,
): Promise<StepOutcome> {
  const next = await step.store.journal.withSession(step.session, step.seq, (session) =>
    isDue(session, step.id) ? { taken: prepare(session) } : { outcome: outcomeOf(session, step.id) },
  );
  return next.outcome ?? work(next.taken as Taken);
}

export function isDue(session: Session, stepId: string): boolean {
  return planOf(session).commands.some(({ id }) => id === stepId);
}

/** Commits the step's answer if the session still awaits it, else the `late` fact if there is one. */
export function finish(
  step: Step,
  answer: (session: Session) => Draft | Draft[],
  late?: (session: Session) => Draft | undefined,
): Promise<StepOutcome> {
  return step.store.journal.withSession(step.session, step.seq, async (session, append) => {
    const facts = [(awaitsStep(session, step.id) ? answer(session) : late?.(session)) ?? []].flat();
    const fact = facts.at(-1);
    if (fact) await append(step.id, facts);
    if (fact && isDue(session, step.id)) {
      throw new RetryLater('code' in fact.data ? fact.data.code : fact.type, retryDelayMs(session, step.id));
    }
    return outcomeOf(session, step.id);
  });
}

export type AbortCause = 'timeout' | 'stopped' | 'interrupted';

export interface Deadline {
  signal: AbortSignal;
  cause(): AbortCause | undefined;
  /** Settles as `work` does, or rejects once the signal aborts, whether or not `work` heeds it. */
  race<T>(work: Promise<T>): Promise<T>;
  release(): void;
}

/** Aborts at the timeout. Work that can be abandoned also aborts on a stop, from any process, and at shutdown. */
export function deadlineFor(step: Step, timeoutMs: number, { abandonable }: { abandonable: boolean }): Deadline {
  const controller = new AbortController();
  let cause: AbortCause | undefined;
  let reject: (error: unknown) => void = () => {};
  const abort = (why: AbortCause) => {
    cause ??= why;
    reject(new Error(cause));
    controller.abort();
  };
  const timer = setTimeout(abort, timeoutMs, 'timeout');
  const interrupt = () => abort('interrupted');
  const { journal, changes } = step.store;
  const checkWanted = (suspect: boolean) =>
    journal
      .withSession(step.session, suspect ? LATEST : 0, (session) => awaitsStep(session, step.id) || abort('stopped'))
      // The next poll asks again, and the commit is guarded in any case.
      .catch(() => {});

  let unwatch = () => {};
  if (abandonable) {
    unwatch = changes.watch(step.session.id, checkWanted);
    checkWanted(false);
    step.interrupted.addEventListener('abort', interrupt);
    if (step.interrupted.aborted) interrupt();
  }
  return {
    signal: controller.signal,
    cause: () => cause,
    race: (work) =>
      new Promise((resolve, rejectRace) => {
        reject = rejectRace;
        work.then(resolve, rejectRace);
        if (cause) rejectRace(new Error(cause));
      }),
    release() {
      clearTimeout(timer);
      unwatch();
      step.interrupted.removeEventListener('abort', interrupt);
    },
  };
}
