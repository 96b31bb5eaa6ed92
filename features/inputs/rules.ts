import type { FeatureRules } from '../../core/session/rulebook.ts';
import { INPUT_EVENTS } from './events.ts';
import { inputFolds } from './fold.ts';
import { WORDING } from './wording.ts';

export const rules: FeatureRules = { events: INPUT_EVENTS, folds: inputFolds, wording: WORDING };
