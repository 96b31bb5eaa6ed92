import { LIMITS } from '../../values/limits.ts';
import type { EventType } from '../events/index.ts';
import { KERNEL_EVENTS } from '../events/index.ts';
import { KERNEL_FOLDS } from '../fold/index.ts';
import { noteNativeReply } from '../fold/native-reply.ts';
import { compactionCut } from '../prompt/compaction.ts';
import { applyMasking, unmaskedPassages } from '../prompt/masked-transcript.ts';
import { mostOfTranscript, transcriptRequest } from '../prompt/model-request.ts';
import type { Driver } from '../session/driver.ts';
import type { FeatureRules, Folds, Rulebook } from '../session/rulebook.ts';
import { manifestOf } from '../session/state.ts';
import { WORDING } from '../wording/current.ts';
import { BUILT_IN_TOOLS } from './built-ins.ts';
import { RUN_PROCEDURE_TOOL } from './procedures.ts';
import { choiceOf, routeOf } from './routing.ts';

/** The harness's own loop: one model call a step, on the session's transcript. */
const NATIVE_DRIVER: Driver = {
  steps(session, turn) {
    const { models } = manifestOf(session);
    if (compactionCut(session) > 0) {
      const { lane, timeoutMs } = choiceOf(models, turn, 'compaction');
      return [{ id: `compact-${turn.cause}`, kind: 'compact', lane, summary: 'compact the transcript', timeoutMs }];
    }
    const { tier } = routeOf(turn);
    const { lane, timeoutMs } = choiceOf(models, turn, tier);
    const summary = `ACT: ${tier} model, call ${turn.modelCalls + 1}`;
    return [{ id: `model-${turn.cause}`, kind: 'model', lane, summary, timeoutMs }];
  },
  limitReached(session, { refusedRounds, modelCalls }) {
    if (refusedRounds >= LIMITS.refusedRoundsInARow) return 'repeated_refusals';
    return modelCalls >= manifestOf(session).budgets.modelCalls ? 'step_limit' : undefined;
  },
  unmasked: unmaskedPassages,
  mask: applyMasking,
  request: transcriptRequest,
  mostInputTokens: mostOfTranscript,
  noteReply: noteNativeReply,
};

/** The order of `features` is the order of their folds and consequences, and so shows in the log. */
export function rulebookOf(features: readonly FeatureRules[]): Rulebook {
  const events: Rulebook['events'] = Object.assign({}, KERNEL_EVENTS, ...features.map((each) => each.events));
  const tables: Partial<Folds>[] = [KERNEL_FOLDS, ...features.map(({ folds = {} }) => folds)];
  const types = Object.keys(events) as EventType[];
  return {
    features,
    events,
    folds: new Map(types.map((type) => [type, tables.flatMap((table) => table[type] ?? [])])),
    wording: Object.assign({}, WORDING, ...features.map((each) => each.wording)),
    builtIns: [...BUILT_IN_TOOLS, RUN_PROCEDURE_TOOL, ...features.flatMap(({ builtIns = [] }) => builtIns)],
    nativeDriver: NATIVE_DRIVER,
  };
}
