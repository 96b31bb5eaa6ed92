// Binds the kernel to the features that this build has.
import { ownRules } from '../audit/rules/own.ts';
import type { Settings } from '../config/settings.ts';
import { settingsOf } from '../config/settings.ts';
import { rulebookOf } from '../core/rules/rulebook.ts';
import type { Feature } from '../features/feature.ts';
import * as listed from '../features/index.ts';

/** In the order of their names. */
export const FEATURES: readonly Feature[] = Object.values<Feature>(listed).sort((one, other) =>
  one.name < other.name ? -1 : 1,
);

export const RULEBOOK = rulebookOf(FEATURES.flatMap(({ rules }) => rules ?? []));

export const PROJECTIONS_OF_FEATURES = FEATURES.flatMap(({ projections = [] }) => projections);

export const resolveConfig = (given: unknown, env: NodeJS.ProcessEnv): Settings => settingsOf(FEATURES, given, env);

/** The same rules twice: to run, and as the file that is stored for replays. */
export const rulesOfBuild = () => ({ rulebook: RULEBOOK, rulesFile: ownRules() });
