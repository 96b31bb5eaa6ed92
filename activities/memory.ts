import { nextLabel, turnOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { clip } from '../core/text.ts';
import { learnedScope, procedureOf } from '../memory/lessons.ts';
import { primedSpace, spaceScope } from '../memory/spaces.ts';
import { contextOf, firstObjection, standingOf } from './context.ts';
import { finish, type Step, whenDue } from './step.ts';

const PRIMED_MEMORIES = 5;
const PRIMED_CHARS_EACH = 1500;

/** PRIME: adopts the agent's current configuration for the turn, and recalls what bears on the message. */
export function prime(step: Step): Promise<StepOutcome> {
  const { store, session: ref } = step;
  return whenDue(
    step,
    (session) => ({ turn: turnOf(session), standing: standingOf(session), learned: learnedScope(session) }),
    async ({ turn, standing, learned }) => {
      const agent = step.agents(standing.profile);
      const [{ manifest, problems }, recalled] = await Promise.all([
        agent.catalog(),
        step.memory.recall(ref.tenant, {
          query: turn.input,
          scopes: [spaceScope(primedSpace(standing.profile.audience)), learned],
          planes: standing.known.dataPlanes,
          limit: PRIMED_MEMORIES,
        }),
      ]);
      await store.manifests.save(ref.tenant, manifest);
      const { input: guardrails } = agent.guardrails;
      const guarded = guardrails.length > 0 && !turn.outcomeOf;
      const blocked = guarded
        ? await firstObjection(guardrails, turn.input, contextOf(step, standing, manifest))
        : undefined;
      return finish(step, (session) => {
        const memories = (blocked === undefined ? recalled : [])
          .map(({ id, kind, text }) => ({ id, kind, text: clip(text, PRIMED_CHARS_EACH) }))
          .filter(({ id, text }) => session.primed.get(id) !== text)
          .map((memory, index) => ({ ...memory, label: nextLabel(session, index) }));
        return {
          type: 'agent.context_primed',
          data: { turnId: turn.id, manifestId: manifest.id, memories, toolProblems: problems, blocked },
        };
      });
    },
  );
}

/** LEARN: keeps the procedure that worked, and credits the memories that the reply cited. Both can be repeated. */
export function learn(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => {
      const turn = turnOf(session);
      const used = (turn.reply?.evidence ?? []).flatMap((label) => session.evidence.get(label)?.memoryId ?? []);
      return { turnId: turn.id, used, procedure: procedureOf(session, turn) };
    },
    async ({ turnId, used, procedure }) => {
      const { tenant } = step.session;
      const written = (await step.memory.write(tenant, procedure ? [procedure] : [])).map(({ id }) => id);
      await step.memory.feedback(tenant, { key: turnId, shown: used, used, helpful: true });
      return finish(step, () => ({ type: 'agent.memory_learned', data: { turnId, written, used } }));
    },
  );
}
