import { labelsOf, overlayOf } from '../core/session/rulebook.ts';
import { nextLabel, type Session, turnOf } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import type { PrimedActor } from '../core/types/memory.ts';
import { type Moment, momentOf } from '../core/types/moment.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import { learnerOf } from '../memory/lessons.ts';
import { type Candidate, candidatesFor, withinBudget } from '../memory/priming.ts';
import { reachOf } from '../memory/scopes.ts';
import { privateFinder } from '../models/detectors/spans.ts';
import { primedActorOf } from '../resources/actors.ts';
import { readProfile } from '../store/profiles.ts';
import { offersRecall, requireModels } from './agents.ts';
import { contextOf, firstObjection, infoOf } from './context.ts';
import { liveSchemas } from './schemas.ts';
import { finish, type Step, whenDue } from './step.ts';

function dueOf(session: Session) {
  const { audience, timeZone, expertise = [] } = session.identity;
  const meetsActor = session.forActor === undefined && audience !== 'customer';
  const [turn, info, learner] = [turnOf(session), infoOf(session), learnerOf(session)];
  const hasRecall = session.manifest !== null && offersRecall(session.manifest);
  return { turn, info, learner, meetsActor, expertise, timeZone, hasRecall, shown: new Map(session.primed) };
}

/** What stands in for memory in a sandboxed session. */
export interface Recollection {
  memories: Candidate[];
  forActor?: PrimedActor;
  moment?: Moment;
  canRecall?: boolean;
}

/** PRIME: adopts the agent's current configuration for the turn, guards the message, and recalls what bears on it. */
export function prime(step: Step, given?: Recollection): Promise<StepOutcome> {
  return whenDue(step, dueOf, async ({ turn, info, learner, meetsActor, expertise, timeZone, hasRecall, shown }) => {
    const agent = requireModels(step.agents(info.profile));
    const [catalog, canRecall] = await Promise.all([
      agent.catalog(),
      given?.canRecall ??
        (hasRecall || (agent.primeTokens > 0 && step.memory.holdsFacts(learner.tenant, reachOf(learner).scopes))),
    ]);
    const manifest = canRecall ? catalog.manifest : catalog.withoutRecall;
    await step.store.manifests.save(learner.tenant, manifest);
    const guardrails = turn.outcomeOf ? [] : agent.guardrails.input;
    const overlay = overlayOf(step.store.rulebook, manifest);
    const matched = turn.outcomeOf ? undefined : overlay?.objection('input', turn.input);
    const blocked =
      matched === undefined && guardrails.length > 0
        ? await firstObjection(guardrails, turn.input, contextOf(step, info, manifest))
        : matched;

    const tokens = blocked === undefined && !turn.outcomeOf && !given ? agent.primeTokens : 0;
    const [sessionId, findPrivate] = [step.session.id, privateFinder(agent.detectors)];
    const request = {
      sessionId,
      findPrivate,
      query: turn.input,
      planes: info.known.dataPlanes,
      tokens,
      shown,
    };
    const [candidates, schemas, profile] = await Promise.all([
      tokens > 0 ? candidatesFor(step.memory, learner, { ...request, topics: await agent.topicScopes() }) : [],
      tokens > 0 ? liveSchemas(step, catalog, learner, () => contextOf(step, info, manifest)) : [],
      tokens > 0 && meetsActor ? readProfile(step.store.scope(learner.tenant), learner.actor) : undefined,
    ]);
    const forActor = profile ? primedActorOf(profile.preferences, expertise) : given?.forActor;
    return finish(step, (session) => {
      const memories = (given?.memories ?? withinBudget(candidates, schemas, shown, tokens)).map((memory, index) => ({
        ...memory,
        label: nextLabel(session, index),
      }));
      return {
        type: 'agent.context_primed',
        data: {
          turnId: turn.id,
          manifestId: manifest.id,
          harnessVersion: HARNESS_VERSION,
          skills: overlay && labelsOf(overlay),
          moment: given?.moment ?? momentOf(new Date(), timeZone ?? agent.timeZone),
          memories,
          forActor,
          toolProblems: catalog.problems,
          blocked,
        },
      };
    });
  });
}
