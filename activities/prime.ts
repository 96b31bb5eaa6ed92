import type { EventData } from '../core/events/index.ts';
import type { Manifest } from '../core/session/manifest.ts';
import { labelsOf, overlayOf } from '../core/session/rulebook.ts';
import { nextLabel, type Session, turnOf } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import type { PrimedActor } from '../core/types/memory.ts';
import { type Moment, momentOf } from '../core/types/moment.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import { type Candidate, candidatesFor, withinBudget } from '../memory/priming.ts';
import { digestOfInstructions, standsAlone } from '../memory/procedures/lessons.ts';
import { reachOf } from '../memory/scopes.ts';
import { learnerOf } from '../memory/turn-items.ts';
import { privateFinder } from '../models/detectors/spans.ts';
import { primedActorOf } from '../resources/actors.ts';
import { readProfile } from '../store/profiles.ts';
import { LIMITS } from '../values/limits.ts';
import { clip, messageOf } from '../values/text.ts';
import { withinTime } from '../values/time.ts';
import type { Agent } from './agents.ts';
import { offersRecall, requireModels } from './agents.ts';
import { contextOf, firstObjection, HOOK_TIMEOUT_MS, infoOf } from './context.ts';
import { liveSchemas } from './schemas.ts';
import { finish, type Step, whenDue } from './step.ts';

function dueOf(session: Session) {
  const { audience, timeZone, expertise = [] } = session.identity;
  const meetsActor = session.forActor === undefined && audience !== 'customer';
  const [turn, info, learner] = [turnOf(session), infoOf(session), learnerOf(session)];
  const hasRecall = session.manifest !== null && offersRecall(session.manifest);
  const imported = session.imported.flatMap(({ from, text }) => (from === 'user' ? text : []));
  const [shown, isAlone] = [new Map(session.primed), standsAlone(session, turn)];
  return { turn, info, learner, meetsActor, expertise, timeZone, hasRecall, imported, shown, isAlone };
}

/** What stands in for memory in a sandboxed session. */
export interface Recollection {
  memories: Candidate[];
  forActor?: PrimedActor;
  moment?: Moment;
  canRecall?: boolean;
  instructions?: string;
}

type Screening = Pick<EventData<'agent.context_primed'>, 'instructions' | 'blocked' | 'blockedOver'>;

/** Runs the input guardrails on imported messages and on the turn's own, and then asks for the turn's instructions. */
async function screen(
  step: Step,
  { turn, info, imported }: ReturnType<typeof dueOf>,
  { guardrails, instructionsForTurn }: Agent,
  manifest: Manifest,
  recorded: string | undefined,
): Promise<Screening> {
  const overlay = overlayOf(step.store.rulebook, manifest);
  const objectionTo = async (text: string) =>
    overlay?.objection('input', text) ??
    (guardrails.input.length > 0 ? firstObjection(guardrails.input, text, contextOf(step, info, manifest)) : undefined);

  for (const text of imported) {
    const blocked = await objectionTo(text);
    if (blocked !== undefined) return { blocked, blockedOver: 'history' };
  }
  const blocked = turn.outcomeOf ? undefined : await objectionTo(turn.input);
  if (blocked !== undefined || !instructionsForTurn) return { blocked };
  try {
    const ask = (signal: AbortSignal) => instructionsForTurn({ ...contextOf(step, info, manifest), signal });
    const instructions = recorded ?? (await withinTime(HOOK_TIMEOUT_MS, ask));
    if (typeof instructions === 'string' && instructions.length <= LIMITS.messageChars) return { instructions };
    throw new Error(`it must give a string of up to ${LIMITS.messageChars} characters`);
  } catch (error) {
    const detail = `The instructions function failed: ${messageOf(error)}`;
    return { blocked: clip(detail, LIMITS.errorDetailChars), blockedOver: 'instructions' };
  }
}

/** PRIME: adopts the agent's current configuration for the turn, guards the message, and recalls what bears on it. */
export function prime(step: Step, given?: Recollection): Promise<StepOutcome> {
  return whenDue(step, dueOf, async (due) => {
    const { turn, info, learner, meetsActor, expertise, timeZone, hasRecall, shown } = due;
    const agent = requireModels(step.agents(info.profile));
    const [catalog, canRecall] = await Promise.all([
      agent.catalog(),
      given?.canRecall ??
        (hasRecall || (agent.primeTokens > 0 && step.memory.holdsFacts(learner.tenant, reachOf(learner).scopes))),
    ]);
    const manifest = canRecall ? catalog.manifest : catalog.withoutRecall;
    await step.store.manifests.save(learner.tenant, manifest);
    const overlay = overlayOf(step.store.rulebook, manifest);
    const screening = await screen(step, due, agent, manifest, given?.instructions);
    const tokens = screening.blocked === undefined && !turn.outcomeOf && !given ? agent.primeTokens : 0;
    const [sessionId, findPrivate] = [step.session.id, privateFinder(agent.detectors)];
    const now = given?.moment ?? momentOf(new Date(), timeZone ?? agent.timeZone);
    const request = {
      now,
      sessionId,
      findPrivate,
      query: turn.input,
      planes: info.known.dataPlanes,
      tokens,
      shown,
      manifest,
      certainty:
        due.isAlone && agent.followsLeads
          ? { under: digestOfInstructions(screening.instructions, manifest.system), missed: turn.missed ?? [] }
          : undefined,
    };
    const [candidates, schemas, profile] = await Promise.all([
      tokens > 0 ? candidatesFor(step.memory, learner, { ...request, topics: await agent.topicScopes() }) : [],
      tokens > 0 ? liveSchemas(step, catalog, learner, () => contextOf(step, info, manifest)) : [],
      tokens > 0 && meetsActor ? readProfile(step.store.scope(learner.tenant), learner.actor) : undefined,
    ]);
    const forActor = profile ? primedActorOf(profile.preferences, expertise) : given?.forActor;
    const procedures = (given?.memories ?? candidates).filter(({ kind }) => kind === 'procedure');
    const choice = {
      manifest,
      // A first message may only go on from those that were imported.
      request: turn.outcomeOf ? '' : [...due.imported.slice(-2), turn.input].join('\n'),
      guidance: [screening.instructions, manifest.system, ...procedures.map(({ text }) => text)].join('\n'),
    };
    const choosers = screening.blocked === undefined ? step.extensions : [];
    const tools = (await Promise.all(choosers.map((each) => each.chooseTools?.(step, choice)))).find(Boolean);
    const isSure = candidates.some(({ recipe }) => recipe?.values);
    // In a sandbox, a procedure that was right when it was recorded may find nothing.
    const recorded = given?.memories.filter(({ recipe }) => !(recipe?.values && turn.missed));
    const chosen = recorded ?? withinBudget(candidates, isSure ? [] : schemas, shown, tokens);
    return finish(step, (session) => {
      const memories = chosen.map((memory, index) => ({ ...memory, label: nextLabel(session, index) }));
      return {
        type: 'agent.context_primed',
        data: {
          turnId: turn.id,
          manifestId: manifest.id,
          harnessVersion: HARNESS_VERSION,
          skills: overlay && labelsOf(overlay),
          moment: now,
          memories,
          forActor,
          tools,
          toolProblems: catalog.problems,
          ...screening,
        },
      };
    });
  });
}
