// This file is bundled into the workflow, so it imports no code. A change to its behaviour needs `patched()`.

export type Lane = 'local' | 'queued';

export type StepKind = 'prime' | 'model' | 'tool' | 'learn' | 'idle';

export type SessionStatus = 'running' | 'awaiting_approval' | 'needs_review' | 'idle' | 'suspended' | 'closed';

/** A step to run. It stands in Temporal's history, so it holds no tenant text. */
export interface Command {
  /** The step's kind and the `seq` of the event that caused it. */
  id: string;
  kind: StepKind;
  lane: Lane;
  summary: string;
  timeoutMs: number;
  /** Epoch milliseconds before which the step must not start. */
  notBefore?: number;
}

/** All the work that is due once the log has reached `seq`. A later plan replaces an earlier one. */
export interface Plan {
  seq: number;
  status: SessionStatus;
  commands: Command[];
}

/** Says that the log has grown. Anyone who can reach Temporal can send one, so it carries no authority. */
export interface Notice {
  seq: number;
  type: string;
  /** Of a decision on a proposal. */
  signature?: string;
}

/** What the loop runs on: Temporal for a live session, a recording for a replay. */
export interface Host {
  /** Runs a step until it is no longer due, and gives the plan that follows. */
  run(command: Command, seq: number): Promise<Plan>;
  /** The notices received and not yet read. The loop empties it. */
  inbox: Notice[];
  read(notices: Notice[]): Promise<Plan>;
  now(): number;
  /** Resolves once `ready()` holds, or at `deadline`. */
  waitFor(ready: () => boolean, deadline: number | undefined): Promise<unknown>;
  onStatus(status: SessionStatus): void;
  /** Whether to hand over to a fresh run. Asked only while no step is in flight. */
  shouldRollOver(): boolean;
}

const INBOX = 'inbox';

/** Runs whatever the newest plan lists until the session closes or the host rolls over, and returns that plan. */
export async function runLoop(host: Host, first: Plan): Promise<Plan> {
  let plan = first;
  const inFlight = new Set<string>();
  const finished: { id: string; result: () => Plan }[] = [];

  const start = (id: string, work: Promise<Plan>) => {
    inFlight.add(id);
    work.then(
      (next) => finished.push({ id, result: () => next }),
      (error) =>
        finished.push({
          id,
          result: () => {
            throw error;
          },
        }),
    );
  };
  const hasMail = () => host.inbox.length > 0 && !inFlight.has(INBOX);

  for (;;) {
    for (const { id, result } of finished.splice(0)) {
      inFlight.delete(id);
      const next = result();
      if (next.seq >= plan.seq) plan = next;
    }
    host.onStatus(plan.status);
    if (inFlight.size === 0 && (plan.status === 'closed' || host.shouldRollOver())) return plan;

    let deadline: number | undefined;
    if (hasMail()) start(INBOX, host.read(host.inbox.splice(0)));
    for (const command of plan.commands) {
      const { id, notBefore = 0 } = command;
      if (notBefore > host.now()) deadline = Math.min(notBefore, deadline ?? notBefore);
      else if (!inFlight.has(id)) start(id, host.run(command, plan.seq));
    }
    await host.waitFor(() => finished.length > 0 || hasMail(), deadline);
  }
}
