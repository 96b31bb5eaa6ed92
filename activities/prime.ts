import { nextLabel, turnOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { learnerOf } from '../memory/lessons.ts';
import { candidatesFor, withinBudget } from '../memory/priming.ts';
import { contextOf, firstObjection, standingOf } from './context.ts';
import { finish, type Step, whenDue } from './step.ts';

/** PRIME: adopts the agent's current configuration for the turn, guards the message, and recalls what bears on it. */
export function prime(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => ({ turn: turnOf(session), standing: standingOf(session), learner: learnerOf(session) }),
    async ({ turn, standing, learner }) => {
      const agent = step.agents(standing.profile);
      const { manifest, problems } = await agent.catalog();
      await step.store.manifests.save(learner.tenant, manifest);
      const guardrails = turn.outcomeOf ? [] : agent.guardrails.input;
      const blocked =
        guardrails.length > 0
          ? await firstObjection(guardrails, turn.input, contextOf(step, standing, manifest))
          : undefined;

      const tokens = blocked === undefined && !turn.outcomeOf ? agent.primeTokens : 0;
      const request = { query: turn.input, planes: standing.known.dataPlanes, tokens };
      const candidates =
        tokens > 0 ? await candidatesFor(step.memory, learner, { ...request, topics: await agent.topicScopes() }) : [];
      return finish(step, (session) => {
        const unseen = candidates.filter(({ id, text }) => session.primed.get(id) !== text);
        const memories = withinBudget(unseen, tokens).map((memory, index) => ({
          ...memory,
          label: nextLabel(session, index),
        }));
        return {
          type: 'agent.context_primed',
          data: { turnId: turn.id, manifestId: manifest.id, memories, toolProblems: problems, blocked },
        };
      });
    },
  );
}
