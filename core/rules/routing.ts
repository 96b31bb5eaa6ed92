import { sentencesOf } from '../../grounding/citations.ts';
import { must, type Session } from '../session/state.ts';
import type { Turn } from '../session/turn.ts';
import type { ModelPurpose, ModelTier, RouteReason } from '../types/codes.ts';
import { isTier } from '../types/codes.ts';
import { isQuestion } from './review.ts';

const READ_CHARS = 1000;

/**
 * Whether the judge should now say what the turn's message is. It is asked only where the answer changes something: which
 * model acts, whether the model is pressed for an effect, and whether the message teaches.
 */
export function needsIntent(session: Session, turn: Turn): boolean {
  const { checks, models, learns } = session.manifest ?? {};
  if (!checks || turn.intent !== undefined || turn.outcomeOf || turn.isEvent || turn.stopping) return false;
  if (turn.phase === 'learn') {
    const mayTeach = turn.calls.length === 0 || session.turns.size > 1;
    return (
      learns === true &&
      turn.reply?.verified === true &&
      mayTeach &&
      !sentencesOf(turn.input.slice(0, READ_CHARS)).every(isQuestion)
    );
  }
  const isRouted = turn.modelCalls === 0 && !turn.procedure && models?.reason[0]?.origin !== models?.fetch[0]?.origin;
  const begins = turn.phase === 'act' && !turn.run;
  return begins && (isRouted || turn.detour?.intended !== undefined);
}

/**
 * Which model makes the turn's next call, and why. Each cause of `reason` lasts for the turn, so that the turn
 * changes model, and loses its prompt cache, at most once.
 */
export function routeOf(turn: Turn): { tier: ModelTier; route: RouteReason } {
  const { refusedRounds, failedRounds, conflicts } = turn.setbacks;
  if (turn.corrections > 0) return { tier: 'reason', route: 'corrected' };
  if (conflicts > 0) return { tier: 'reason', route: 'evidence_conflict' };
  if (refusedRounds > 0) return { tier: 'reason', route: 'calls_refused' };
  if (failedRounds > 1) return { tier: 'reason', route: 'calls_failing' };
  const knowsHow = turn.primed.some(({ kind }) => kind === 'procedure');
  // Being shown a procedure says what to fetch first. Only one that is run is known to fit the request.
  if (turn.intent === 'analysis' && !(knowsHow && (turn.modelCalls === 0 || turn.procedure)))
    return { tier: 'reason', route: 'analysis' };
  return { tier: 'fetch', route: knowsHow ? 'known_procedure' : 'routine' };
}

/** The model of a tier's list that the turn is using, after any fallbacks. */
export function choiceOf<Choice>(models: Record<ModelTier, Choice[]>, turn: Turn, tier: ModelTier): Choice {
  return must(models[tier][turn.fallbacks[tier] ?? 0] ?? models[tier].at(-1), `${tier} model`);
}

/** Whether `pin: true` holds the tier to the model that first answered for it. */
export const isPinned = ({ identity, versions }: Session, tier: ModelTier) =>
  identity.pin === true && versions.has(tier);

/** The versions that may answer for a tier, or null if any may. */
export function pinnedVersions(
  { identity: { pin }, versions }: Session,
  tier: ModelPurpose,
  origin: string,
): string[] | null {
  if (!isTier(tier) || tier === 'judge') return null;
  if (pin !== true) return pin || null;
  const first = versions.get(tier) ?? versions.get(origin);
  return first === undefined ? null : [first];
}
