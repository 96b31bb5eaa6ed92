import type { FeatureRules } from '../../core/session/rulebook.ts';
import { chatFolds } from './chat/fold.ts';
import type { GuestPolicy } from './contract.ts';
import { GUEST_DRIVER } from './driver.ts';
import { GUEST_EVENTS } from './events.ts';
import { runFolds } from './fold.ts';
import { WORDING } from './wording.ts';

declare module '../../core/session/manifest.ts' {
  interface AgentDescription {
    /** Only if a third-party agent runs the turns. */
    guest?: GuestPolicy;
  }
}

export const rules: FeatureRules = {
  events: GUEST_EVENTS,
  folds: { ...runFolds, ...chatFolds },
  wording: WORDING,
  driverOf: ({ guest }) => guest && GUEST_DRIVER,
};
