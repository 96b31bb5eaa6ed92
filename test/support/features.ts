import { FEATURES } from '../../workers/features.ts';

/** For a test outside a feature's folder, which must pass in a build without that feature too. */
export const hasFeature = (name: string) => FEATURES.some((feature) => feature.name === name);
