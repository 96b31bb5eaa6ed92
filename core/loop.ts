// This file is bundled into the workflow, so it imports no code. A change to its behaviour needs `patched()`.

export type Lane = 'local' | 'queued';

export type SessionStatus =
  'running' | 'waiting' | 'awaiting_approval' | 'awaiting_input' | 'needs_review' | 'idle' | 'suspended' | 'closed';

/** A step to run. It stands in Temporal's history, so it holds no tenant text. */
export interface Command {
  /** The step's kind and the `seq` of the event that caused it. */
  id: string;
  /** Names an entry of the table of steps. */
  kind: string;
  lane: Lane;
  summary: string;
  /** The tool that a `tool` step runs. */
  tool?: string;
  /** The session whose workflow is to be started, as a child of this one, before the step. */
  child?: string;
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
  /** Set if the event is a decision on a proposal. */
  signature?: string;
}

type Done = (next: Plan) => void;

/**
 * What the loop runs on: Temporal for a live session, a recording for a replay. It takes callbacks, none of them
 * called before the method returns, because Temporal's sandbox makes each promise cost as much as a database write.
 */
export interface Host {
  /** Runs a step until it is no longer due. */
  run(command: Command, seq: number, done: Done): void;
  read(notices: Notice[], seq: number, done: Done): void;
  now(): number;
  /** Returns the function that cancels the alarm. */
  setAlarm(at: number, ring: () => void): () => void;
  onStatus(status: SessionStatus): void;
  /** Whether to hand over to a fresh run. Asked only while no step is in flight. */
  shouldRollOver(): boolean;
  /** The session has closed, or rolls over. `unread` goes on growing until the run ends. */
  onEnd(plan: Plan, unread: Notice[]): void;
}

const INBOX = 'inbox';

/** Keeps running whatever the newest plan lists. Returns the function that takes notices. */
export function startLoop(host: Host, first: Plan, unread: Notice[]): (notice: Notice) => void {
  const inFlight = new Set<string>();
  let plan = first;
  let alarm: { at: number; cancel(): void } | undefined;
  let ended = false;

  function begin(id: string): Done {
    inFlight.add(id);
    const given = plan.seq;
    return (next) => {
      inFlight.delete(id);
      // A plan older than the one that the step started from means that the log has lost its latest events.
      if (next.seq >= plan.seq || next.seq < given) plan = next;
      advance();
    };
  }

  function advance(): void {
    if (ended) return;
    host.onStatus(plan.status);
    ended = inFlight.size === 0 && (plan.status === 'closed' || host.shouldRollOver());
    if (ended) {
      host.onEnd(plan, unread);
      return;
    }
    if (unread.length > 0 && !inFlight.has(INBOX)) host.read(unread.splice(0), plan.seq, begin(INBOX));
    let wakeAt = Number.POSITIVE_INFINITY;
    for (const command of plan.commands) {
      const { id, notBefore = 0 } = command;
      if (notBefore > host.now()) wakeAt = Math.min(wakeAt, notBefore);
      else if (!inFlight.has(id)) host.run(command, plan.seq, begin(id));
    }
    if (alarm?.at === wakeAt) return;
    alarm?.cancel();
    alarm = Number.isFinite(wakeAt) ? { at: wakeAt, cancel: host.setAlarm(wakeAt, ring) } : undefined;
  }

  function ring(): void {
    alarm = undefined;
    advance();
  }

  advance();
  return (notice) => {
    unread.push(notice);
    advance();
  };
}
