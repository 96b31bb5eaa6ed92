// `tool_replay`: a live model meets the recorded messages, memories, results and decisions.
import { manifestLike } from '../../activities/agents.ts';
import { PRODUCTION, withModel } from '../../activities/model-choice.ts';
import type { Services } from '../../activities/step.ts';
import type { SessionEvent } from '../../core/events/index.ts';
import { ofType } from '../../core/events/index.ts';
import { profileOf } from '../../core/session/state.ts';
import { originOf } from '../../core/types/transcript.ts';
import type { Difference } from '../../resources/replays.ts';
import { BridleError } from '../../values/errors.ts';
import { because, blameConfiguration, blameRules } from '../causes.ts';
import type { Recording } from '../recording.ts';
import { fullReplay, outcomeOf, type ReplayOutcome } from '../replay.ts';
import { openSandbox } from '../sandbox/session.ts';
import { compareSessions } from './compare.ts';
import { scriptOf } from './script.ts';

const MAX_DIFFERENCES = 50;

export interface LiveOptions {
  model?: string;
  signal?: AbortSignal;
}

function versionsIn(events: SessionEvent[]): string[] {
  const answers = ofType(events, 'agent.model_responded');
  return [...new Set(answers.map(({ data }) => `${originOf(data)} (${data.version ?? 'no version'})`))];
}

/** Today's rules may no longer let a person do what they did. What then fails to happen is the divergence. */
function unlessRefused(error: unknown): void {
  if (!(error instanceof BridleError && [403, 409, 410, 422].includes(error.status))) throw error;
}

/** Rejects if no model answers, or a budget has run out: neither says anything of the session. */
export async function toolReplay(
  recording: Recording,
  services: Services,
  options: LiveOptions,
): Promise<ReplayOutcome> {
  const full = await fullReplay(recording);
  const isWhole = full.verdict !== 'diverged' && full.diff.every(({ cause }) => cause !== 'erasure');
  if (!isWhole) return { ...full, newEvents: [] };
  const { identity, recorded, events, world, acts } = scriptOf(services.store.rulebook, recording);
  if (identity.drivenBy || [...recorded.turns.values()].some(({ driver }) => driver.loop))
    throw new BridleError('not_ready', 'An MCP client or a guest took the turns of this session, and no model can');
  if (recorded.turns.size === 0) throw new BridleError('not_ready', 'The session has no turn for a model to take');
  const agent = services
    .agents(profileOf({ ...recorded, agent: identity.agent }))
    .vary((settings) => withModel(settings, options.model ?? PRODUCTION));
  const sandbox = await openSandbox(services, {
    ref: recording.session,
    // A pin would refuse the very models that this is meant to try. A pool is for the work, not for its replays.
    identity: { ...identity, pin: undefined, pool: undefined },
    ...{ agent, world, signal: options.signal },
  });
  for (const { type, data } of ofType(events, 'agent.budget_raised')) await sandbox.tell({ type, data });
  for (const act of acts) {
    const facts = sandbox.unanswered ? [] : act(sandbox.session);
    if (facts.length > 0) await sandbox.tell(...facts).catch(unlessRefused);
  }

  const manifest = manifestLike(await agent.catalog(), recording.manifests.values());
  const [before, models] = [versionsIn(events), versionsIn(sandbox.events)];
  const newcomer = models.find((model) => !before.includes(model));
  const blame = (difference: Difference): Difference => {
    const configured = blameConfiguration(services.store.rulebook, recording, manifest, difference);
    if (configured.cause) return configured;
    return newcomer ? because(difference, 'model', `${newcomer} answered`) : blameRules(recording, difference);
  };
  const { conduct, wording } = compareSessions({ session: recorded, events }, sandbox, sandbox.unanswered);
  const diff = [...conduct.map(blame), ...wording.map((each): Difference => ({ ...each, cause: 'model' }))];
  const { costUsd, unpricedCalls } = sandbox.session.usage;
  return {
    ...outcomeOf(recording, { diff: diff.slice(0, MAX_DIFFERENCES), newEvents: sandbox.events }),
    live: { models, costUsd: unpricedCalls > 0 ? null : costUsd },
  };
}
