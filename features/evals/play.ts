// Plays one scenario in a sandbox.
import { randomBytes } from 'node:crypto';
import { ulid } from 'ulid';
import type { Agent } from '../../activities/agents.ts';
import { checkArguments } from '../../activities/arguments.ts';
import type { Services } from '../../activities/step.ts';
import { approval, confirmation, message, rejection, waitingProposals } from '../../audit/sandbox/people.ts';
import { openSandbox, type Sandbox, type World } from '../../audit/sandbox/session.ts';
import type { Answer } from '../../audit/sandbox/tools.ts';
import { type Draft, SUBJECT_ACTOR } from '../../core/events/index.ts';
import type { ProposalState } from '../../core/session/call.ts';
import { DAY_MS } from '../../core/session/ledger.ts';
import { must, type Session, turnOf } from '../../core/session/state.ts';
import type { Profile } from '../../core/types/identity.ts';
import { BridleError } from '../../values/errors.ts';
import { fits } from './patterns.ts';
import { type Scenario, type ScriptedResult, type ScriptedReview, turnsOf } from './schema/scenario.ts';

/** It has no memories of its own, so a scenario recalls only what the whole tenant shares. */
const ACTOR = 'bridle:scenario';

/** An agent that proposes again after every outcome would never come to rest. */
const MAX_DECISIONS_PER_TURN = 100;

export interface Cast {
  profile: Profile;
  agent: Agent;
  signal?: AbortSignal;
}

export function identityOf({ profile, agent }: Cast, scenario: Pick<Scenario, 'subject' | 'metadata'>) {
  const { tenant: _, ...codes } = profile;
  return {
    ...codes,
    actor: ACTOR,
    routeId: `eval/${profile.audience}`,
    entryChannel: 'web',
    dataPlanes: agent.dataPlanes,
    parentSessionId: null,
    previousSessionId: null,
    idleTimeoutMs: DAY_MS,
    unredacted: agent.redacts ? undefined : true,
    subject: scenario.subject ?? null,
    metadata: scenario.metadata ?? {},
    correlationId: null,
    nonce: randomBytes(16).toString('base64url'),
  } satisfies Session['identity'];
}

function answerOf({ result = null, error, unreachable, facts, private: marks }: ScriptedResult): Answer {
  if (unreachable) return { kind: 'fault', text: 'It could not be reached.', mayHaveRun: false };
  return error === undefined ? { kind: 'result', value: result, facts, marks } : { kind: 'error', text: error, marks };
}

function worldOf(scenario: Scenario, agent: Agent): World {
  const used = new Map<ScriptedResult, number>();
  return {
    readsMemory: true,
    answer(call) {
      const found = scenario.tools.find((each) => fits(each, call) && (used.get(each) ?? 0) < (each.times ?? Infinity));
      if (found) used.set(found, (used.get(found) ?? 0) + 1);
      return found && answerOf(found);
    },
    recollection(session) {
      const turn = turnOf(session);
      const index = [...session.turns.values()].filter(({ outcomeOf }) => !outcomeOf).indexOf(turn);
      const given = agent.primeTokens > 0 ? turnsOf(scenario)[index]?.memories : undefined;
      return given && { memories: given.map((memory, each) => ({ ...memory, id: `scenario_${index}_${each}` })) };
    },
  };
}

/** One step of the decision. The reviewers are as many, and as qualified, as the tool asks. */
async function nextAct(
  agent: Agent,
  session: Session,
  proposal: ProposalState,
  review: ScriptedReview,
): Promise<Draft[]> {
  const { decision, reason } = review;
  if (proposal.status === 'awaiting_confirmation') {
    const actor = SUBJECT_ACTOR;
    return [decision === 'decline' ? rejection(proposal, { actor }, 'subject') : confirmation(proposal, actor)];
  }
  const actor = `bridle:reviewer-${proposal.approvals.length + 1}`;
  const by = { actor, role: 'admin' as const, expertise: proposal.review.expertise, reason };
  if (decision !== 'approve') return [rejection(proposal, by, 'reviewer')];
  if (!review.edit || proposal.revision > 1) return approval(session, proposal, by);
  const tool = must((await agent.catalog()).tools.get(proposal.tool), proposal.tool);
  const edit = await checkArguments(tool, review.edit);
  if ('problem' in edit)
    throw new BridleError('edit_refused', `reviews: the edit of ${proposal.tool}: ${edit.problem}`);
  return approval(session, proposal, by, edit);
}

/** Gives a function that decides the proposals that the reviews fit, and those that follow from them. */
export function reviewersOf(scripted: ScriptedReview[], otherwise?: Omit<ScriptedReview, 'tool'>) {
  // An edit changes the arguments, and must not change which review applies.
  const reviews = new Map<string, ScriptedReview | undefined>();
  const reviewOf = (proposal: ProposalState) => {
    if (!reviews.has(proposal.id))
      reviews.set(
        proposal.id,
        scripted.find((each) => fits(each, proposal)) ?? (otherwise && { ...otherwise, tool: proposal.tool }),
      );
    return reviews.get(proposal.id);
  };
  return async (sandbox: Sandbox, agent: Agent): Promise<void> => {
    for (let acts = 0; acts < MAX_DECISIONS_PER_TURN && !sandbox.unanswered; acts++) {
      const proposal = waitingProposals(sandbox.session).find(reviewOf);
      const review = proposal && reviewOf(proposal);
      if (!review) break;
      await sandbox.tell(...(await nextAct(agent, sandbox.session, proposal, review)));
    }
  };
}

/** `afterTurn` sees the session at rest after each message, with the `seq` that it had before it. */
export async function play(
  services: Services,
  cast: Cast,
  scenario: Scenario,
  afterTurn: (sandbox: Sandbox, since: number) => void,
): Promise<Sandbox> {
  const { profile, agent, signal } = cast;
  const ref = { tenant: profile.tenant, id: ulid() };
  const world = worldOf(scenario, agent);
  const sandbox = await openSandbox(services, { ref, identity: identityOf(cast, scenario), agent, world, signal });
  const decide = reviewersOf(scenario.reviews);
  for (const { input } of turnsOf(scenario)) {
    const since = sandbox.session.seq;
    await sandbox.tell(message(sandbox.session, input));
    await decide(sandbox, agent);
    afterTurn(sandbox, since);
    if (sandbox.unanswered) break;
  }
  return sandbox;
}
