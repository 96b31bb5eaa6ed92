import type { Intent, ModelPurpose, RouteReason } from '../codes.ts';
import { isSmallTalk } from '../grounding/index.ts';
import { isPreprocessor } from '../inputs/schema.ts';
import type { ModelTier } from '../manifest.ts';
import { must, type Session, type Turn } from '../state.ts';
import { sentencesOf } from './citations.ts';

/** A request shows its kind early, and the rest may be a long paste. */
const READ_CHARS = 1000;

const ANALYSIS =
  /\b(why|explain|analy[sz]e|investigate|diagnose|compare|recommend|forecast|root cause|trade-?offs?|should (i|we)|what (if|caused|went wrong))\b/i;
const ACTION =
  /(^|[.!?]\s+|\b(please|you|and|then|to)\s+)(refund|credit|cancel|send|e-?mail|update|change|delete|remove|create|add|book|issue|return|exchange|set)\b/i;

/** By English wording. Whatever it does not recognise is a look-up, which starts on the cheap model. */
export function intentOf(input: string): Intent {
  const text = input.slice(0, READ_CHARS);
  if (ANALYSIS.test(text)) return 'analysis';
  if (ACTION.test(text)) return 'action';
  return !/[?？]/.test(text) && sentencesOf(text).every(isSmallTalk) ? 'chat' : 'lookup';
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
  // A procedure says what to fetch first, not what to make of it.
  if (turn.intent === 'analysis' && !(knowsHow && turn.modelCalls === 0)) return { tier: 'reason', route: 'analysis' };
  return { tier: 'fetch', route: knowsHow ? 'known_procedure' : 'routine' };
}

/** The model of a tier's list that the turn has come to. */
export function choiceOf<Choice>(models: Record<ModelTier, Choice[]>, turn: Turn, tier: ModelTier): Choice {
  return must(models[tier][turn.fallbacks[tier] ?? 0] ?? models[tier].at(-1), `${tier} model`);
}

/** The versions that may answer for a tier, or null if any may. */
export function pinnedVersions(
  { identity: { pin }, versions }: Session,
  tier: ModelPurpose,
  origin: string,
): string[] | null {
  if (isPreprocessor(tier)) return null;
  if (pin !== true) return pin || null;
  const first = versions.get(tier) ?? versions.get(origin);
  return first === undefined ? null : [first];
}
