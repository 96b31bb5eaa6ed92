// A population's rounds. After each, all that the run knows is one JSON value, from which it can go on.
import { ulid } from 'ulid';
import type { Services } from '../../../activities/step.ts';
import { addUsage, logsOf, type RunLogs } from '../../../audit/run-logs.ts';
import type { Sandbox } from '../../../audit/sandbox/session.ts';
import type { SandboxRecord } from '../../../audit/sandbox/store.ts';
import { must, NO_USAGE } from '../../../core/session/state.ts';
import type { Usage } from '../../../core/types/resources.ts';
import { digestOf } from '../../../values/digest.ts';
import { cleanJson, describeIssues } from '../../../values/json.ts';
import { invalid } from '../../evals/casting.ts';
import { identityOf } from '../../evals/play.ts';
import { type Population, population } from '../../evals/schema/population.ts';
import { type CastMember, castMembers } from './cast.ts';
import { askProbe } from './probe.ts';
import { type BackendState, takeTurn } from './turn.ts';

export interface MemberState {
  name: string;
  runtime: string;
  sessionId: string;
  record?: SandboxRecord;
  usage: Record<'act' | 'probe', Usage>;
}

export interface Checkpoint {
  /** Of the scenario, but for its rounds, its caps and what it expects, which may change. */
  digest: string;
  /** The last that was completed. */
  round: number;
  members: MemberState[];
  backends: Record<string, BackendState>;
  failedTurns: { member: string; round: number; backend: string; problem: string }[];
  logs: RunLogs;
}

export interface PopulationRequest {
  tenant: string;
  /** As it is written. It is checked here. */
  scenario: unknown;
  defaultAgent?: string;
  /** To go on from. */
  from?: Checkpoint;
  signal?: AbortSignal;
  /** The next round waits for it. */
  onRound(checkpoint: Checkpoint, plan: Population): Promise<unknown>;
}

/** At most `limit` at once. After a failure no more begin, and it rejects when the others have ended. */
async function eachOf<Item>(items: Item[], limit: number, work: (item: Item) => Promise<void>): Promise<void> {
  const waiting = items.toReversed();
  const failures: unknown[] = [];
  const worker = async () => {
    for (let item = waiting.pop(); item && failures.length === 0; item = waiting.pop()) {
      await work(item).catch((error) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: limit }, worker));
  if (failures.length > 0) throw failures[0];
}

/** A guest is restored from its last snapshot alone. */
function withLastSnapshot({ events, ...rest }: SandboxRecord): SandboxRecord {
  const last = events.findLast(({ type }) => type === 'agent.guest_responded');
  const lighter = events.map((event) =>
    event.type === 'agent.guest_responded' && event !== last
      ? { ...event, data: { ...event.data, snapshot: null } }
      : event,
  );
  return { ...rest, events: lighter };
}

function firstCheckpoint(plan: Population, cast: CastMember[]): Checkpoint {
  const { members, probes, reviews } = plan;
  const chain = plan.backends.map(({ concurrency: _, ...stage }) => stage);
  const backends = cast.flatMap(({ parts }) =>
    [...parts].map(([name, { backend }]) => [name, { state: structuredClone(backend.initial), calls: 0, failures: 0 }]),
  );
  return {
    digest: digestOf({ members, chain, probes, reviews }),
    round: 0,
    members: cast.map(({ name, agent }) => ({
      name,
      runtime: agent.guest?.policy.runtime ?? 'native',
      sessionId: ulid(),
      usage: { act: NO_USAGE, probe: NO_USAGE },
    })),
    backends: Object.fromEntries(backends),
    failedTurns: [],
    logs: { harnessEvents: [], prompts: [] },
  };
}

export async function runPopulation(services: Services, request: PopulationRequest) {
  const { tenant, from, signal } = request;
  const parsed = population.safeParse(cleanJson(request.scenario));
  if (!parsed.success) throw invalid(describeIssues(parsed.error.issues));
  const plan = parsed.data;
  const cast = await castMembers(services, tenant, plan, request.defaultAgent);
  const fresh = firstCheckpoint(plan, cast);
  if (from && from.digest !== fresh.digest)
    throw invalid('The checkpoint is of other members, backends, probes or reviews');
  const run = from ?? fresh;
  const members = cast.map((member, index) => ({ ...member, state: must(run.members[index], member.name) }));
  type Playing = (typeof members)[number];

  function optionsOf({ profile, agent, state }: Playing) {
    const identity = identityOf({ profile, agent }, {});
    return { ref: { tenant, id: state.sessionId }, identity, agent, from: state.record, signal };
  }

  /** Of what the sandbox has added to the member's record. */
  function account({ name, state }: Playing, { ref, record }: Sandbox, phase: 'act' | 'probe', about: object) {
    const manifests = (id: string) => must(record.manifests[id], `manifest ${id}`);
    const whose = { agent_name: name, runtime: state.runtime, episode: run.round + 1, ...about };
    const { harnessEvents, prompts, usage } = logsOf(
      services.store.rulebook,
      ref,
      record.events,
      manifests,
      state.record?.events.length,
      whose,
    );
    state.usage[phase] = addUsage(state.usage[phase], usage);
    run.logs.prompts.push(...prompts);
    if (phase === 'act') run.logs.harnessEvents.push(...harnessEvents);
    return whose;
  }

  async function act(member: Playing, backend: string, round: number): Promise<void> {
    const part = member.parts.get(backend);
    if (!part) return;
    const acting = { member: member.name, round };
    const turn = { part, shared: must(run.backends[backend], backend), acting, reviews: plan.reviews };
    const { sandbox, problem } = await takeTurn(services, optionsOf(member), turn);
    account(member, sandbox, 'act', { backend });
    member.state.record = withLastSnapshot(sandbox.record);
    if (problem) run.failedTurns.push({ ...acting, backend, problem });
  }

  async function probe(member: Playing, question: string): Promise<void> {
    const mode = member.agent.guest ? member.probeMode : 'model';
    const agent = [...member.parts.values()].at(-1)?.agent ?? member.agent;
    const { sandbox, ...outcome } = await askProbe(services, { ...optionsOf(member), agent }, question, mode);
    const whose = account(member, sandbox, 'probe', { phase: 'probe' });
    run.logs.harnessEvents.push({
      event_type: 'harness',
      ...whose,
      kind: 'probe_answered',
      mode,
      question,
      ...outcome,
    });
  }

  for (let round = run.round + 1; round <= plan.rounds; round++) {
    for (const { name, concurrency = plan.concurrency } of plan.backends) {
      await eachOf(members, Math.min(concurrency, plan.concurrency), (member) => act(member, name, round));
    }
    for (const { question } of plan.probes.filter(({ rounds }) => rounds?.includes(round) ?? true)) {
      await eachOf(members, plan.concurrency, (member) => probe(member, question));
    }
    // What an interruption cut short must not pass for a member's failure.
    signal?.throwIfAborted();
    run.round = round;
    await request.onRound(run, plan);
  }
  return { checkpoint: run, plan };
}
