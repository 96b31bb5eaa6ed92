// One customer's session, with its reviewer. What has been acknowledged is never sent again, so a loss cannot be hidden.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, type DeadLetter, type Proposal, type SessionView, type TurnView } from '../../client/index.ts';
import { must } from '../../core/session/state.ts';
import type { Caller } from './requests.ts';
import { inputOf, type Script } from './workload.ts';

const POLL_MS = 500;

/** The client's own record. */
export interface Visit {
  script: Script;
  sessionId?: string;
  /** The jobs whose message got a 2xx. */
  accepted: string[];
  /** By job, when its approval was first sent. */
  approvedAt: Record<string, number>;
  /** Why the client gave up. */
  error?: string;
}

export interface Desk {
  operator: Caller;
  reviewer: Caller;
  /** Resolves once no earlier attempt can still be on its way, with whether the ledger has the effect. */
  lookUp(idempotencyKey: string): Promise<boolean>;
}

export async function visit(record: Visit, desk: Desk): Promise<void> {
  const { script } = record;
  const { operator } = desk;
  let turnId: string | undefined;
  for (const job of script.jobs) {
    const input = inputOf(job);
    if (record.sessionId) {
      if (!script.impatient) await attend(record, desk, turnId);
      turnId = (await operator.post<TurnView>(`/v1/sessions/${record.sessionId}/messages`, { input }, job.id)).turnId;
    } else {
      const created = await operator.post<SessionView>(
        '/v1/sessions',
        { input, subject: { id: script.subjectId } },
        job.id,
      );
      record.sessionId = created.id;
      turnId = created.turn?.turnId;
    }
    record.accepted.push(job.id);
  }
  await attend(record, desk, turnId);
  if (script.closes) await operator.post(`/v1/sessions/${record.sessionId}/close`, {}, 'close');
}

/** Decides and resolves what needs a person, until the turn is over. */
async function attend(record: Visit, desk: Desk, turnId: string | undefined): Promise<void> {
  const handled = new Set<string>();
  for (;;) {
    await sleep(POLL_MS);
    const session = await desk.operator.get<SessionView>(`/v1/sessions/${record.sessionId}`);
    if (session.status === 'idle' && session.turn?.turnId === turnId) return;
    for (const id of [...session.pendingProposals, ...session.openDeadLetters]) {
      if (handled.has(id)) continue;
      handled.add(id);
      await (session.pendingProposals.includes(id) ? decide(record, desk, id) : resolve(desk, id));
    }
  }
}

async function decide({ script, approvedAt }: Visit, { reviewer }: Desk, id: string): Promise<void> {
  const { args, digest } = await reviewer.get<Proposal>(`/v1/proposals/${id}`);
  const job = must(
    script.jobs.find((each) => each.id === args.job),
    `job of ${id}`,
  );
  const decision = must(job.decision, `decision for ${job.id}, which a rule should have approved`);
  if (decision === 'approve') approvedAt[job.id] ??= Date.now();
  await reviewer.post(`/v1/proposals/${id}/decision`, { decision, digest }, id);
}

/** As a person would: they look the effect up by its key. Whether the letter was due at all is for the judge. */
async function resolve({ reviewer, lookUp }: Desk, id: string): Promise<void> {
  const { idempotencyKey = '' } = await reviewer.get<DeadLetter>(`/v1/dead-letters/${id}`);
  const resolution = (await lookUp(idempotencyKey)) ? { action: 'supply', result: 'done' } : { action: 'retry' };
  await reviewer.post(`/v1/dead-letters/${id}/resolution`, resolution, id).catch((error) => {
    // The tool's own answer came late, and settled it.
    if (!(error instanceof ApiError && error.code === 'already_resolved')) throw error;
  });
}
