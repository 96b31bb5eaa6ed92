// One member's turn on one backend.
import type { Services } from '../../../activities/step.ts';
import { message } from '../../../audit/sandbox/people.ts';
import { openSandbox, type SandboxOptions, type World } from '../../../audit/sandbox/session.ts';
import { HARNESS_ACTOR, ofType } from '../../../core/events/index.ts';
import { BridleError } from '../../../values/errors.ts';
import { type JsonObject, toJson } from '../../../values/json.ts';
import { LIMITS } from '../../../values/limits.ts';
import { clip, messageOf } from '../../../values/text.ts';
import { reviewersOf } from '../../evals/play.ts';
import type { Acting } from '../../evals/schema/population.ts';
import type { ScriptedReview } from '../../evals/schema/scenario.ts';
import type { Part } from './cast.ts';

export interface BackendState {
  state: JsonObject;
  /** Calls that reached an action, and those of them that threw. */
  calls: number;
  failures: number;
}

const UNREVIEWED = { decision: 'reject', reason: 'No review of the scenario fits it.' } as const;

function worldOf({ backend: { actions } }: Part, shared: BackendState, acting: Acting): World {
  return {
    readsMemory: true,
    answer({ tool, args }) {
      if (!Object.hasOwn(actions, tool)) return undefined;
      shared.calls += 1;
      try {
        const value = actions[tool]?.(shared.state, structuredClone(args), acting);
        if (value instanceof Promise) throw new Error(`The action ${tool} must not be async`);
        return { kind: 'result', value: toJson(value) };
      } catch (error) {
        shared.failures += 1;
        return { kind: 'error', text: messageOf(error) };
      }
    },
  };
}

/** Leaves the session at rest. `problem` says why the turn failed, if it did. */
export async function takeTurn(
  services: Services,
  member: Omit<SandboxOptions, 'world'>,
  { part, shared, acting, reviews }: { part: Part; shared: BackendState; acting: Acting; reviews: ScriptedReview[] },
) {
  const { agent, stage, backend } = part;
  const sandbox = await openSandbox(services, { ...member, agent, world: worldOf(part, shared, acting) });
  const since = sandbox.events.length;
  const seen = clip(backend.observe?.(shared.state, acting) ?? '', LIMITS.messageChars - stage.prompt.length - 2);
  let problem: string | undefined;
  try {
    await sandbox.tell(message(sandbox.session, `${seen}\n\n${stage.prompt}`.trim()));
    await reviewersOf(reviews, UNREVIEWED)(sandbox, agent);
  } catch (error) {
    if (!(error instanceof BridleError && error.code === 'unavailable')) throw error;
    problem = error.message;
  }
  const { session } = sandbox;
  const ends = ofType(sandbox.events.slice(since), 'agent.turn.completed').map(({ data }) => data);
  const failed = ends.find(({ outcome }) => outcome !== 'replied');
  if (failed?.outcome === 'cut_short') problem ??= `It was cut short by ${failed.cutShort?.limit}`;
  if (failed || ends.length === 0) problem ??= `It gave no reply: ${failed?.failure ?? 'it waits for a person'}`;

  // Nobody is there to settle a dead letter.
  if (session.turn) await sandbox.tell({ type: 'agent.session.stop_requested', data: { actor: HARNESS_ACTOR } });
  return { sandbox, problem };
}
